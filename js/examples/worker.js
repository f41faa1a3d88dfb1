// A Cloudflare worker that answers `Accept: text/markdown` in front of an origin that serves HTML.
// The variable ORIGIN is the origin's scheme, host and port, such as `https://origin.example.org`.

import { MarkdownStream, negotiateRequest, negotiateResponse } from "downspout";

export default {
  /**
   * @param {Request} request
   * @param {{ ORIGIN: string }} environment
   * @returns {Promise<Response>}
   */
  async fetch(request, environment) {
    // The strings are concatenated, because resolving a path such as `//elsewhere/` would change the host.
    const { pathname, search } = new URL(request.url);
    const originRequest = new Request(new URL(environment.ORIGIN).origin + pathname + search, request);
    const response = await fetch(originRequest, { headers: negotiateRequest(request), redirect: "manual" });
    if (response.status === 101) {
      return response;
    }

    const { headers, needsConversion } = negotiateResponse(request, response);
    let { body } = response;
    if (body && needsConversion) {
      const page = { url: request.url, contentType: response.headers.get("content-type") };
      body = body.pipeThrough(new MarkdownStream({ mode: "agent", frontMatter: true, ...page }));
    }
    return new Response(body, { status: response.status, statusText: response.statusText, headers });
  },
};
