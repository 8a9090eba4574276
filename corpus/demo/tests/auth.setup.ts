import { test as setup, expect } from '@playwright/test';
import { SHOPPER_STATE } from '@support/auth';

setup('signs in as the shopper', async ({ page }) => {
  await page.goto('/login');
  await page.getByLabel('Email').fill('shopper@example.com');
  await page.getByLabel('Password').fill(process.env.SHOPPER_PASSWORD ?? '');
  await page.getByRole('button', { name: 'Sign in' }).click();
  await expect(page.getByRole('link', { name: 'My account' })).toBeVisible();
  await page.context().storageState({ path: SHOPPER_STATE });
});
