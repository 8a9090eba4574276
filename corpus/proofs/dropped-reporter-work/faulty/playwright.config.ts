import { defineConfig } from '@playwright/test';

export default defineConfig({ reporter: './dashboard-reporter.ts' });
