import { defineConfig } from '@playwright/test';
import { randomUUID } from 'node:crypto';

process.env.RESULTS_ID ??= randomUUID();

export default defineConfig({
  outputDir: `results/${process.env.RESULTS_ID}`,
  globalTeardown: './archive.ts',
});
