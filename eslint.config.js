import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import globals from 'globals';
import typescript from 'typescript-eslint';

const LIBRARY = 'packages/backup-core/src';
const DATA = ['util', 'model', 'sql', 'selection', 'catalog'];

/** Each room of the library, and the rooms that it may import. */
const ROOMS = {
  util: [],
  model: ['util'],
  sql: ['util', 'model'],
  selection: ['util', 'model', 'sql'],
  catalog: ['util', 'model', 'sql', 'selection'],
  codecs: ['util', 'model'],
  stores: ['util', 'model'],
  formats: ['util', 'model', 'sql', 'codecs', 'stores'],
  threads: ['util', 'model', 'formats'],
  pipeline: [...DATA, 'stores'],
  tsfiles: [...DATA, 'stores', 'formats', 'pipeline'],
  repository: [...DATA, 'stores', 'formats', 'threads', 'pipeline', 'tsfiles'],
  importers: [...DATA, 'codecs', 'stores', 'formats', 'pipeline', 'tsfiles', 'repository'],
  'plain-file': [...DATA, 'stores', 'formats', 'threads', 'pipeline'],
  iotdb: [...DATA, 'stores', 'formats', 'threads', 'pipeline', 'tsfiles'],
  jobs: [...DATA, 'stores', 'formats', 'pipeline', 'repository', 'importers', 'plain-file', 'iotdb'],
  queue: [...DATA, 'stores', 'pipeline', 'repository', 'jobs'],
};

const roomRules = Object.entries(ROOMS).map(([room, allowed]) => ({
  files: [`${LIBRARY}/${room}/**`],
  rules: {
    'import-x/no-restricted-paths': [
      'error',
      {
        basePath: `${import.meta.dirname}/${LIBRARY}`,
        zones: [
          {
            target: room,
            from: '.',
            except: [room, ...allowed],
            message: `${room} may import only ${allowed.join(', ') || 'itself'}.`,
          },
        ],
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
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts'],
      'import-x/parsers': { '@typescript-eslint/parser': ['.ts'] },
      'import-x/resolver-next': [createNodeResolver({ extensionAlias: { '.js': ['.ts', '.js'] } })],
    },
    rules: {
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true, allowBoolean: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      // Annotations are wanted even where they could be inferred.
      '@typescript-eslint/no-inferrable-types': 'off',
      '@typescript-eslint/no-unnecessary-type-annotations': 'off',
    },
  },
  {
    files: [`${LIBRARY}/**`],
    rules: {
      'no-console': 'error',
      'no-restricted-properties': [
        'error',
        ...['env', 'exit', 'stdout', 'stderr'].map((property) => ({ object: 'process', property })),
      ],
    },
  },
  {
    files: [`${LIBRARY}/**`],
    ignores: [`${LIBRARY}/stores/**`],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: "MemberExpression[object.name=/store|folder|whole/i][property.name='encryption']",
          message: 'Use stores/encryption.ts.',
        },
      ],
    },
  },
  roomRules,
);
