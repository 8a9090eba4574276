// ESLint as a Playwright team sets it up, without type information. speed.py sets NODE_PATH.
const playwright = require('eslint-plugin-playwright');
const { parser } = require('typescript-eslint');

module.exports = [
  playwright.configs['flat/recommended'],
  { files: ['**/*.{ts,tsx,mts,cts,js,jsx,mjs,cjs}'], languageOptions: { parser } },
];
