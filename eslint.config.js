import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

const built = ["bin", "**/dist", "internal/console/assets", "examples/storefront/src/generated.ts"];

export default defineConfig(globalIgnores(built), js.configs.recommended, {
  files: ["**/*.{ts,tsx}"],
  extends: [typescript.configs.strictTypeChecked, typescript.configs.stylisticTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
});
