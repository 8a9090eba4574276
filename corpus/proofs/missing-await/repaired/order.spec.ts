import { test, expect } from '@playwright/test';

const status = () => 'lost';

test('delivers the order', async () => {
  await expect.poll(status, { message: 'the order is delivered', timeout: 300 }).toBe('delivered');
});
