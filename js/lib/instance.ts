// Keeps the WebAssembly instance usable after a trap.

import { __wbg_reset_state as resetInstance } from "./native.js";

let callDepth = 0;
let needsReset = false;
let resetCount = 0;

/**
 * Returns the result of `call`, which calls into the module. Running out of memory or stack aborts a call without
 * restoring the module's heap and stack pointer, so the instance is then replaced, once no call is using it.
 */
export function callNative<Result>(call: () => Result): Result {
  callDepth += 1;
  try {
    return call();
  } catch (error) {
    needsReset ||= error instanceof WebAssembly.RuntimeError || error instanceof RangeError;
    throw error;
  } finally {
    callDepth -= 1;
    if (needsReset && callDepth === 0) {
      resetInstance();
      needsReset = false;
      resetCount += 1;
    }
  }
}

/** Owns an object in the module's memory. */
export class Handle<Native extends { free(): void }> {
  #native: Native | undefined;
  readonly #resetCount = resetCount;

  constructor(create: () => Native) {
    this.#native = callNative(create);
  }

  /** Returns the result of `call`, which passes the object to the module. */
  borrow<Result>(call: (native: Native) => Result): Result {
    const native = this.#native;
    if (!native || this.#resetCount !== resetCount) {
      throw new Error("the conversion was discarded, because another call ran out of memory or stack");
    }
    return callNative(() => call(native));
  }

  /** Like `borrow`, for a `call` that frees the object. */
  consume<Result>(call: (native: Native) => Result): Result {
    try {
      return this.borrow(call);
    } finally {
      this.#native = undefined;
    }
  }

  /** Frees the object, unless it is already freed or its instance has failed. */
  free(): void {
    if (this.#native && this.#resetCount === resetCount && !needsReset) {
      this.consume((native) => native.free());
    }
  }
}
