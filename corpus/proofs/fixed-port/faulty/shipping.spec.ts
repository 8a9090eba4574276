import { test, expect } from '@playwright/test';
import { existsSync, writeFileSync } from 'node:fs';
import { startStub } from './stub';

async function waitFor(marker: string) {
  await expect.poll(() => existsSync(marker), { intervals: [20], timeout: 120_000 }).toBe(true);
}

test('gets rates', async () => {
  const stub = await startStub();
  writeFileSync('rates.started', 'rates');
  await waitFor('labels.tried');
  stub.close();
});

test('gets labels', async () => {
  await waitFor('rates.started');
  try {
    const stub = await startStub();
    writeFileSync('labels.started', 'labels');
    stub.close();
  } finally {
    writeFileSync('labels.tried', '');
  }
});
