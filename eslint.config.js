import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** Each room of the library, and the rooms that it may import. */
const ROOMS = {
  model: [],
  formats: ['model'],
  stores: ['model'],
  pipeline: ['model', 'formats', 'stores'],
  iotdb: ['model', 'formats', 'stores'],
  archive: ['model', 'formats', 'stores'],
  jobs: ['model', 'formats', 'stores', 'pipeline', 'iotdb', 'archive'],
};

const roomRules = Object.entries(ROOMS).map(([room, allowed]) => ({
  files: [`packages/backup-core/src/${room}/**`],
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: Object.keys(ROOMS)
          .filter((other) => other !== room && !allowed.includes(other))
          .map((other) => ({ regex: `^(\\.\\./)+${other}/`, message: `${room} may not import ${other}.` })),
      },
    ],
  },
}));

export default defineConfig(
  { ignores: ['**/dist/', 'coverage/'] },
  { files: ['**/*.{js,mjs,ts}'], extends: [js.configs.recommended], languageOptions: { globals: globals.node } },
  { files: ['**/*.ts'], extends: [typescript.configs.recommended] },
  {
    files: ['{packages/*,tools}/src/**/*.ts'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true, allowBoolean: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      // Annotations are wanted even where they could be inferred.
      '@typescript-eslint/no-inferrable-types': 'off',
      '@typescript-eslint/no-unnecessary-type-annotations': 'off',
    },
  },
  {
    files: ['packages/backup-core/src/**'],
    rules: {
      'no-console': 'error',
      'no-restricted-properties': [
        'error',
        ...['env', 'exit', 'stdout', 'stderr'].map((property) => ({ object: 'process', property })),
      ],
    },
  },
  roomRules,
);
