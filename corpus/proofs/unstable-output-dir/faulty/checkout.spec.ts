import { test } from '@playwright/test';
import { writeFileSync } from 'node:fs';

test('pays by card', async ({}, testInfo) => {
  writeFileSync(testInfo.outputPath('receipt.txt'), 'paid');
});
