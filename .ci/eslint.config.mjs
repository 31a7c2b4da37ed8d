import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { ignores: ["src/ui/**"], languageOptions: { globals: globals.node } },
  { files: ["src/ui/**"], languageOptions: { globals: globals.browser } },
];
