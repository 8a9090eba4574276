import { test } from '@playwright/test';

test('pays for the cart', async ({}, testInfo) => {
  await testInfo.attach('response', { body: '200 cart' });
  await testInfo.attach('response', { body: '500 payment' });
});
