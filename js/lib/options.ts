// Passes options to the module as primitive values. The module validates their names, types and values.

import { getTypeName } from "./input.js";
import type { Handle } from "./instance.js";
import type { Settings } from "./native.js";
import type { Options } from "./types.js";

/** Returns `options`, or an empty object if it is `null` or `undefined`. */
export function checkOptions<Checked extends Options>(options: Checked | null | undefined): Partial<Checked> {
  if (options != null && getTypeName(options) !== "Object") {
    throw new TypeError(`options must be an object such as { mode: "main" }, got ${getTypeName(options)}`);
  }
  return options ?? {};
}

export function applyOptions(settings: Handle<Settings>, options: Options): void {
  for (const [name, value] of Object.entries<unknown>(options)) {
    if (value != null) {
      applyOption(settings, name, value instanceof URL ? value.href : value);
    }
  }
}

function applyOption(settings: Handle<Settings>, name: string, value: unknown): void {
  switch (name) {
    case "url":
      return settings.borrow((native) => native.setUrl(value));
    case "contentType":
      return settings.borrow((native) => native.setContentType(value));
    case "treatAs":
      for (const [selector, role] of getRules(value)) {
        settings.borrow((native) => native.addRule(selector, role));
      }
      return;
    case "select":
    case "exclude":
      for (const selector of [value].flat()) {
        settings.borrow((native) => native.setOption(name, selector));
      }
      return;
    default:
      return settings.borrow((native) => native.setOption(name, value));
  }
}

function getRules(treatAs: unknown): Iterable<[unknown, unknown]> {
  switch (getTypeName(treatAs)) {
    case "Map":
      return treatAs as Map<unknown, unknown>;
    case "Object":
      return Object.entries(treatAs as object);
    default:
      throw new TypeError(`treatAs: expected an object or a Map, got ${getTypeName(treatAs)}`);
  }
}
