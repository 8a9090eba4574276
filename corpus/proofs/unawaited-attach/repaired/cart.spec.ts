import { test, expect } from '@playwright/test';
import { writeFileSync } from 'node:fs';

test('empties the cart', async ({}, testInfo) => {
  const file = testInfo.outputPath('cart.txt');
  writeFileSync(file, 'one kettle');
  await testInfo.attach('cart before', { path: file });
  writeFileSync(file, 'empty');

  // Outlives the copy, so that the outcome does not depend on a race with the test's end.
  await expect.poll(() => testInfo.attachments.length).toBe(1);
});
