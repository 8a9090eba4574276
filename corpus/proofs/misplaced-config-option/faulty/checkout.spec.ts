import { test } from '@playwright/test';
import { appendFileSync } from 'node:fs';

test('pays by card', async ({}, testInfo) => {
  appendFileSync('attempts.txt', `${testInfo.retry}\n`);
  if (testInfo.retry === 0) throw new Error('card declined');
});
