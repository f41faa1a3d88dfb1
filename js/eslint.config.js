// Run from the repository's root, so that `benches/javascript` is covered too.

import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["**/dist", "**/target"]),
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.nodeBuiltin, ...globals.browser } } },
  { files: ["**/*.ts"], extends: [typescript.configs.recommended] },
  {
    files: ["**/lib/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
  },
);
