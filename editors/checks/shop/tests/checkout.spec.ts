import { test } from '@playwright/test';

test('pays for the cart', async ({ page }, testInfo) => {
  await page.goto('/checkout');
  await page.getByRole('button', { name: 'Pay' }).click();
  testInfo.attach('log', { path: 'a.log' });
});
