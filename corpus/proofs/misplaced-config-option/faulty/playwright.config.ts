import { defineConfig } from '@playwright/test';

export default defineConfig({ use: { retries: 1 } });
