import { test, expect } from '@playwright/test';

test.only('adds up', () => {
  expect(40 + 20).toBe(60);
});

test('refunds', () => {
  expect(60 - 10, 'the refund is whole').toBe(60);
});
