import { createRequire } from "node:module";

// The linter is installed outside the repository, and found through NODE_PATH.
export default [createRequire(import.meta.url)("@eslint/js").configs.recommended];
