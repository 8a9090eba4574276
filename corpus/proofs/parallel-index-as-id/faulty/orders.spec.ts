import { test, type TestInfo } from '@playwright/test';
import { mkdirSync, writeFileSync } from 'node:fs';

function saveLog(testInfo: TestInfo, text: string) {
  mkdirSync('logs', { recursive: true });
  writeFileSync(`logs/${testInfo.parallelIndex}.log`, text);
}

test('orders a kettle', async ({}, testInfo) => {
  saveLog(testInfo, 'ordered a kettle');
});

test('orders a teapot', async ({}, testInfo) => {
  saveLog(testInfo, 'ordered a teapot');
});
