import { defineConfig } from '@playwright/test';

export default defineConfig({ reporter: './export-reporter.ts' });
