// The types of the arguments and the results.

/** Undecoded HTML. A view is a `Uint8Array`, a `Buffer`, another typed array or a `DataView`. */
export type Bytes = ArrayBufferLike | ArrayBufferView;

/** A page, as text or as undecoded bytes. A string is already decoded, so a charset that it declares is ignored. */
export type Html = string | Bytes;

type Optional<Fields> = { [Name in keyof Fields]?: Fields[Name] | null | undefined };

/** The settings of a conversion. `null` and `undefined` select the default. */
export type Options = Optional<{
  /** How much of the page is kept. The default is `"balanced"`. */
  mode: "balanced" | "minimal" | "agent" | "main";
  /** Whether footnotes, callouts, tabs and the structure of office documents are recognized. */
  rich: boolean;
  /** Maps CSS selectors to the roles that their elements are converted as, as in `{ ".title": "h2" }`. */
  treatAs: Readonly<Record<string, string>> | ReadonlyMap<string, string>;
  /** Which tables become GFM tables. */
  tables: "strict" | "grid";
  /** Whether `nav`, `header`, `footer` and `aside` are dropped. */
  dropShell: boolean;
  /** CSS selectors of the only elements to convert. */
  select: string | readonly string[];
  /** CSS selectors of elements to drop. */
  exclude: string | readonly string[];
  /** The URL against which relative URLs are resolved, if there is no `url`. */
  baseUrl: string | URL;
  /** Whether the Markdown starts with the page's metadata as YAML. */
  frontMatter: boolean;
  /** Whether the `id`s of elements are kept as anchors. */
  keepIds: boolean;
  /** If `false`, only the text of a link is written. */
  links: boolean;
  /** If `false`, only the alt text of an image is written. */
  images: boolean;
  /** The charset of byte input. It takes precedence over the page's declaration. */
  encoding: string;
  /** The charset of byte input that declares none. */
  defaultEncoding: string;
  /** The maximum number of bytes that a lookahead decision buffers. */
  window: number;
  /** The maximum size of one tag or comment in byte input, in bytes. */
  maxTagSize: number;
  /** The page's URL, against which relative URLs are resolved. */
  url: string | URL;
  /** The `Content-Type` header of the page's response. */
  contentType: string;
}>;

/** The settings of `toChunks`. */
export type ChunkOptions = Options &
  Optional<{
    /** The maximum size of the sentences, rows or lines that a chunk repeats from the previous chunk. */
    overlap: number;
    /** Returns the length of `text` in a unit other than characters, such as tokens. Its exceptions propagate. */
    lengthFunction: (text: string) => number;
  }>;

/** A page's metadata. */
export interface Metadata {
  title: string | null;
  description: string | null;
  url: string | null;
  lang: string | null;
  author: string | null;
  /** The publication date, as in `2031-05-04`. */
  date: string | null;
  site: string | null;
  image: string | null;
  price: string | null;
  currency: string | null;
}

/** The statistics and diagnostics of a conversion. */
export interface Summary {
  bytesIn: number;
  bytesOut: number;
  charset: string;
  /** Whether any bytes were invalid in `charset` and were replaced with U+FFFD. */
  badBytes: boolean;
  /** Whether nothing was approximated: `badBytes` is false, and the last four counters are zero. */
  isExact: boolean;
  /** The number of outermost elements that matched `select`. */
  selected: number;
  /** Whether main mode found no main content, and fell back to agent mode's output. */
  noMainContent: boolean;
  /** The location of most of the page's text, if the page has text but the output is empty. */
  unwrittenText: string | null;
  /** The number of lookahead decisions that were made early because the window was full. */
  windowCommits: number;
  /** The number of elements nested beyond the depth limit, whose content was merged into their parent. */
  flattened: number;
  /** The number of copies of a spanned cell or a URL that were omitted to keep the output proportional. */
  repeatsOmitted: number;
  /** The number of oversized values, such as a title or an id, that were truncated or omitted. */
  valuesCut: number;
}

/** A converted page. */
export interface Document {
  markdown: string;
  metadata: Metadata;
  summary: Summary;
}

/** A part of a page that is valid Markdown by itself. */
export interface Chunk {
  markdown: string;
  /** The headings above the chunk's first paragraph, outermost first, as plain text. */
  headings: string[];
  /** The page's URL, if it was specified. */
  source: string | null;
  /** The `id` that leads to the innermost of the `headings` that has one. */
  anchor: string | null;
  /** The page's URL with `anchor` as its fragment. */
  link: string | null;
  /** The page's title. */
  title: string | null;
}
