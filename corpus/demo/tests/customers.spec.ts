import { test, expect } from '@fixtures';
import { attachJson } from '@support/evidence';
import { randomUUID } from 'node:crypto';

test('welcomes a new customer', async ({ api, request }) => {
  const customer = await api.createCustomer('New Customer');
  expect(customer.welcomeVoucher).toBeTruthy();
  const mail = await request.get('https://mailpit.example.com/api/v1/message/latest');
  expect(await mail.text()).toContain('Welcome');
});

test('starts a customer with no orders', async ({ api }, testInfo) => {
  const customer = await api.createCustomer('New Customer', `${randomUUID()}@example.com`);
  await attachJson(testInfo, 'customer', customer);
  expect(customer.orders).toEqual([]);
});
