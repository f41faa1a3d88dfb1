// The error types. Their names are literals, because a minifier renames classes.

/** The base class of downspout's errors. An unknown option or a value of the wrong type is a `TypeError` instead. */
export class DownspoutError extends Error {
  override name = "DownspoutError";
}

/** An option, a URL or a content type has an invalid value. */
export class OptionError extends DownspoutError {
  override name = "OptionError";
}

/** A page is not valid UTF-8 and declares no charset, so its non-ASCII characters would be lost. */
export class CharsetError extends DownspoutError {
  override name = "CharsetError";
}

/** The bytes are in a known format other than HTML, such as PDF or gzip. */
export class FormatError extends DownspoutError {
  override name = "FormatError";
}

/** A single tag or comment is larger than `maxTagSize`. */
export class LimitError extends DownspoutError {
  override name = "LimitError";
}
