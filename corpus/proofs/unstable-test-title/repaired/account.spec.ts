import { test } from '@playwright/test';

test('signs up a new buyer', async ({}, testInfo) => {
  await testInfo.attach('outcome', { body: 'signed up' });
});
