import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { ignores: ["src/report/**", "src/web/**"], languageOptions: { globals: globals.node } },
  { files: ["src/report/**", "src/web/**"], languageOptions: { globals: globals.browser } },
];
