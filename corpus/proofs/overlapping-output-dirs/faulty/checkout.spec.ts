import { test } from '@playwright/test';
import { writeFileSync } from 'node:fs';

test('pays by card', async ({}, testInfo) => {
  const path = testInfo.outputPath('receipt.txt');
  writeFileSync(path, 'paid');
  await testInfo.attach('receipt', { path });
});
