// Splits the input into slices, so that the module does not hold the whole page.

const SLICE_BYTES = 64 << 10;

const encoder = new TextEncoder();
const encodeBuffer = new Uint8Array(SLICE_BYTES);

/** Returns the built-in type of `value`, such as `Object` or `Null`. Unlike `instanceof`, it works across realms. */
export function getTypeName(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

/** Returns a view of the bytes of `value`. `requirement` starts the message of the `TypeError` for any other type. */
export function toBytes(value: unknown, requirement: string): Uint8Array {
  if (ArrayBuffer.isView(value)) {
    return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  }
  if (["ArrayBuffer", "SharedArrayBuffer"].includes(getTypeName(value))) {
    return new Uint8Array(value as ArrayBufferLike);
  }
  throw new TypeError(`${requirement}, got ${getTypeName(value)}`);
}

export function* sliceBytes(bytes: Uint8Array): Generator<Uint8Array> {
  for (let offset = 0; offset < bytes.length; offset += SLICE_BYTES) {
    yield bytes.subarray(offset, offset + SLICE_BYTES);
  }
}

/** Yields `text` as UTF-8, with U+FFFD for each lone surrogate. All slices share one buffer. */
export function* sliceText(text: string): Generator<Uint8Array> {
  for (let offset = 0; offset < text.length; ) {
    // If `slice` splits a surrogate pair, the first half does not fit into the buffer, and is not read.
    const { read, written } = encoder.encodeInto(text.slice(offset, offset + SLICE_BYTES), encodeBuffer);
    offset += read;
    yield encodeBuffer.subarray(0, written);
  }
}
