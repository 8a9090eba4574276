import { defineConfig } from '@playwright/test';

export default defineConfig({ snapshotPathTemplate: 'baselines/{arg}{ext}' });
