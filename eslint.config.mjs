import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['target/', 'dist/', 'src/page/bundle.js'] },
  js.configs.recommended,
  { rules: { eqeqeq: ['error', 'smart'], 'no-var': 'error', 'prefer-const': 'error' } },
  {
    files: ['src/page/library/**/*.js'],
    languageOptions: { globals: globals.browser },
    rules: { 'no-restricted-syntax': ['error', { selector: 'ExportNamedDeclaration > [kind=let]', message: 'A module owns its state: export a function.' }] },
  },
  { files: ['src/{browser,session,page/act}/**/*.js'], languageOptions: { sourceType: 'script', globals: globals.browser } },
  { files: ['src/live_view/*.js'], languageOptions: { globals: globals.browser } },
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
  { files: ['tests/page/*.mjs'], languageOptions: { globals: globals.browser } },
];
