import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["bots/**"], languageOptions: { globals: globals.node } },
  { files: ["src/**"], languageOptions: { globals: globals.browser } },
];
