import { runCases } from "../cases/index.js";

export default { fetch: async () => Response.json(await runCases()) };
