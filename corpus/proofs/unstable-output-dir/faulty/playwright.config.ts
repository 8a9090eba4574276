import { defineConfig } from '@playwright/test';
import { randomUUID } from 'node:crypto';

export default defineConfig({
  outputDir: `results/${randomUUID()}`,
  globalTeardown: './archive.ts',
});
