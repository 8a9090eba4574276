import { defineConfig } from '@playwright/test';

export default defineConfig({
  outputDir: 'report/raw',
  reporter: [['html', { outputFolder: 'report', open: 'never' }]],
});
