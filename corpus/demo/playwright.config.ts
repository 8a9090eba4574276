import { defineConfig, devices } from '@playwright/test';
import { SHOPPER_STATE } from './support/auth';

const signedIn = (device: string) => ({ ...devices[device], storageState: SHOPPER_STATE });

export default defineConfig({
  testDir: './tests',
  fullyParallel: true,
  retries: process.env.CI ? 2 : 0,
  failOnFlakyTests: !!process.env.CI,
  workers: process.env.CI ? 4 : undefined,
  reporter: [['list'], ['./reporters/dashboard-reporter.ts']],
  use: {
    baseURL: 'https://shop.example.com',
    trace: 'retain-on-failure',
  },
  projects: [
    { name: 'setup', testMatch: /.*\.setup\.ts/ },
    { name: 'chromium', use: signedIn('Desktop Chrome'), dependencies: ['setup'] },
    { name: 'firefox', use: signedIn('Desktop Firefox'), dependencies: ['setup'] },
    { name: 'webkit', use: signedIn('Desktop Safari'), dependencies: ['setup'] },
  ],
});
