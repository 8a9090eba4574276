import { test, expect } from '@fixtures';
import { attachJson } from '@support/evidence';
import { randomUUID } from 'node:crypto';

test('welcomes a new customer', async ({ api }) => {
  const customer = await api.createCustomer('New Customer');
  expect(customer.welcomeVoucher).toBeTruthy();
});

test('starts a customer with no orders', async ({ api }, testInfo) => {
  const customer = await api.createCustomer('New Customer', `${randomUUID()}@example.com`);
  await attachJson(testInfo, 'customer', customer);
  expect(customer.orders).toEqual([]);
});
