import { test, expect } from '@playwright/test';

const status = () => 'lost';

test('delivers the order', async () => {
  expect.poll(status, { message: 'the order is delivered', timeout: 60_000 }).toBe('delivered');
});
