import { defineConfig } from '@playwright/test';

export default defineConfig({
  workers: 2,
  projects: [{ name: 'desktop' }, { name: 'tablet' }, { name: 'mobile' }],
});
