import { test, expect } from '@playwright/test';

const buyers = ['ann', 'bob'];

test('signs in', async ({}, testInfo) => {
  const buyer = buyers[testInfo.parallelIndex];
  expect(buyer, 'this worker has a buyer').toBeDefined();
});
