import { defineConfig } from '@playwright/test';

export default defineConfig({
  fullyParallel: true,
  workers: 2,
  use: { baseURL: process.env.BACKEND_URL },
});
