import { test, type TestInfo } from '@playwright/test';
import { writeFile } from 'node:fs/promises';

async function recordTotal(testInfo: TestInfo, total: number) {
  const file = testInfo.outputPath(`cart-${total}.txt`);
  await writeFile(file, `total: ${total}`);
  await testInfo.attach('cart', { path: file });
}

test('applies a discount', async ({}, testInfo) => {
  await recordTotal(testInfo, 80);
  await recordTotal(testInfo, 60);
});
