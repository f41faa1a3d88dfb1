// Answers `Accept: text/markdown` with the header rules of the Rust library.

import { callNative } from "./instance.js";
import { rewriteRequest, rewriteResponse } from "./native.js";

/**
 * Returns the headers to send to the origin for the client's `request`. If the client prefers Markdown, they ask for
 * the complete HTML.
 */
export function negotiateRequest(request: Pick<Request, "method" | "headers">): Headers {
  const { method } = request;
  const fields = flattenHeaders(request.headers);
  return buildHeaders(callNative(() => rewriteRequest(method, fields)));
}

/**
 * Returns the headers to send to the client, given its original `request` and the origin's `response` from `fetch`.
 * If `needsConversion` is true, they describe Markdown, and the caller must convert the body.
 */
export function negotiateResponse(
  request: Pick<Request, "method" | "headers">,
  response: Pick<Response, "status" | "headers">,
): { headers: Headers; needsConversion: boolean } {
  const { method } = request;
  const { status } = response;
  const requestFields = flattenHeaders(request.headers);
  const responseFields = flattenHeaders(response.headers);
  const result = callNative(() => rewriteResponse(method, requestFields, status, responseFields));
  const { fields, needsConversion } = result;
  result.free();
  return { headers: buildHeaders(fields), needsConversion };
}

function flattenHeaders(headers: Headers): string[] {
  return [...new Headers(headers)].flat();
}

/** `fields` alternates between names and values. */
function buildHeaders(fields: string[]): Headers {
  const headers = new Headers();
  for (let index = 0; index < fields.length; index += 2) {
    headers.append(...(fields.slice(index, index + 2) as [string, string]));
  }
  return headers;
}
