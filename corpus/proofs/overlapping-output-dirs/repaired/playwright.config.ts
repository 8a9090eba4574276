import { defineConfig } from '@playwright/test';

export default defineConfig({
  outputDir: 'raw',
  reporter: [['html', { outputFolder: 'report', open: 'never' }]],
});
