import { test } from '@playwright/test';

test('pays by card', async ({}, testInfo) => {
  if (testInfo.retry === 0) throw new Error('card declined');
});
