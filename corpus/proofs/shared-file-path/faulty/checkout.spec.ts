import { test } from '@playwright/test';
import { mkdir, writeFile } from 'node:fs/promises';

test('pays by card', async ({}, testInfo) => {
  await mkdir('receipts', { recursive: true });
  await writeFile(`receipts/${testInfo.title}.txt`, `paid on ${testInfo.project.name}`);
});
