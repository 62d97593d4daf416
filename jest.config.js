const typescript = {
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: {
    '^@tool/backup-core$': '<rootDir>/packages/backup-core/src/index.ts',
    '^@tool/backup-core/(.*)$': '<rootDir>/packages/backup-core/src/$1.ts',
    // Only the build fills this module in.
    '^\\./own-texts\\.js$': '<rootDir>/packages/backup-core/dist/public/own-texts.js',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
  modulePathIgnorePatterns: ['<rootDir>/dist/'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023' } }] },
};

export default {
  // Tests wait for their servers so much that three keep two cores busy.
  // Each worker needs a source and a target to itself, and the user can name only one of each.
  maxWorkers: process.env.IOTDB_TEST_SOURCE || process.env.IOTDB_TEST_TARGET ? 1 : 3,
  testSequencer: '<rootDir>/test/support/servers-first.js',
  // A unit test may share its core with a server that is starting.
  testTimeout: 120_000,
  projects: [
    { ...typescript, displayName: 'unit', testMatch: ['<rootDir>/packages/*/test/**/*.test.ts'] },
    {
      ...typescript,
      displayName: 'server',
      testMatch: ['<rootDir>/test/**/*.test.ts'],
      globalSetup: '<rootDir>/test/support/global-setup.js',
      globalTeardown: '<rootDir>/test/support/global-teardown.js',
      setupFilesAfterEnv: ['<rootDir>/test/support/each-file.ts'],
    },
  ],
};
