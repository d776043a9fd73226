import { defineConfig } from 'vitest/config';

/** These need only `npm ci` and git: no build, sandbox, coding CLI, browser or terminal. */
const FAST = ['test/{state,unit}/**/*.test.ts', 'test/git/*.test.ts'];

export default defineConfig({
  test: {
    // Many tests start real CLIs, which is slow on a small machine.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: 3,
    projects: [
      { extends: true, test: { name: 'fast', include: FAST } },
      {
        extends: true,
        test: {
          name: 'slow',
          include: ['test/**/*.test.ts'],
          exclude: [...FAST, '**/node_modules/**'],
          globalSetup: 'test/support/build.ts',
        },
      },
    ],
  },
});
