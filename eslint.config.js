import js from '@eslint/js';
import rxjs from 'eslint-plugin-rxjs-x';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

export default defineConfig(
  { ignores: ['**/dist', 'docs/api', '**/.cache'] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      '@typescript-eslint/no-unused-vars': [
        'error',
        { argsIgnorePattern: '^_', ignoreRestSiblings: true },
      ],
    },
  },
  {
    files: ['src/**/*.ts'],
    extends: [ts.configs.recommendedTypeChecked, rxjs.configs.recommended],
    languageOptions: { parserOptions: { project: './tsconfig.build.json' } },
    rules: {
      'no-console': 'error',
      // A notifier that fails the stream, such as a deadline, must come before what handles the error.
      'rxjs-x/no-unsafe-takeuntil': [
        'error',
        { allow: ['catchError', 'defaultIfEmpty', 'endWith', 'finalize', 'share', 'tap'] },
      ],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
);
