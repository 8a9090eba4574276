import { test, expect } from '@fixtures';

test.beforeEach(async ({ cart, kettle, checkout }) => {
  await cart.add(kettle);
  await checkout.shipTo('1000');
});

test('pays by card', async ({ page, checkout }) => {
  await checkout.capture();
  await checkout.pay();
  await expect(page.getByRole('heading', { name: 'Thank you' })).toBeVisible();
  await checkout.capture();
});

test('refuses an unknown postcode', async ({ page, checkout }) => {
  await checkout.capture('known-postcode');
  await checkout.shipTo('0000');
  await expect(page.getByRole('alert')).toContainText('postcode');
  await checkout.capture('unknown-postcode');
});

test('offers an invoice', async ({ checkout }, testInfo) => {
  await checkout.pay();
  const invoice = await checkout.downloadInvoice();
  testInfo.attach('invoice', { path: invoice });
});
