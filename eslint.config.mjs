import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['target/', 'dist/'] },
  js.configs.recommended,
  { rules: { eqeqeq: ['error', 'smart'], 'no-var': 'error', 'prefer-const': 'error' } },
  {
    // The page library's files share one scope, so names are resolved by the type checker.
    files: ['src/page/**/*.js'],
    languageOptions: { sourceType: 'script' },
    rules: { 'no-undef': 'off', 'no-unused-vars': ['error', { vars: 'local' }] },
  },
  { files: ['src/{browser,session}/**/*.js'], languageOptions: { sourceType: 'script', globals: globals.browser } },
  { files: ['extension-lite/**/*.js'], languageOptions: { globals: { ...globals.browser, ...globals.webextensions } } },
  {
    files: ['fixtures/**/*.js'],
    languageOptions: { globals: { ...globals.browser, report: 'readonly' } },
  },
  {
    files: ['fixtures/**/report.js'],
    languageOptions: { sourceType: 'script', globals: { report: 'off' } },
    rules: { 'no-unused-vars': ['error', { vars: 'local' }] },
  },
  { files: ['**/*.mjs'], languageOptions: { globals: globals.node } },
];
