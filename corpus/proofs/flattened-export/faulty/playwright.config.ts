import { defineConfig } from '@playwright/test';

export default defineConfig({ retries: 1, reporter: './export-reporter.ts' });
