import { installed } from "./support.mjs";

const globals = installed("globals");

export default [
  installed("@eslint/js").configs.recommended,
  { files: ["**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
];
