import { test, expect } from '@playwright/test';

test('lists the basket', async () => {
  expect('one kettle\n').toMatchSnapshot('basket.txt');
});
