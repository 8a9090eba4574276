import { test } from '@playwright/test';
import { writeFileSync } from 'node:fs';

test('saves the basket', async ({}, testInfo) => {
  writeFileSync(testInfo.outputPath('api', 'basket.txt'), 'one kettle');
});
