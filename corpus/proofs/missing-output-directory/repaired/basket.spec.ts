import { test } from '@playwright/test';
import { mkdirSync, writeFileSync } from 'node:fs';

test('saves the basket', async ({}, testInfo) => {
  mkdirSync(testInfo.outputPath('api'));
  writeFileSync(testInfo.outputPath('api', 'basket.txt'), 'one kettle');
});
