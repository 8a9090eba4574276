import { test, expect } from '@fixtures';
import { withCardGateway } from '@support/card-gateway';

test.beforeEach(async ({ cart, kettle, checkout }) => {
  await cart.add(kettle);
  await checkout.shipTo('1000');
});

test('pays by card', { lock: 'card-gateway' }, async ({ page, checkout }) => {
  await checkout.capture();
  await withCardGateway(async () => {
    await checkout.pay();
    await expect(page.getByRole('heading', { name: 'Thank you' })).toBeVisible();
  });
  await checkout.capture();
});

test('refuses an unknown postcode', async ({ page, checkout }) => {
  await checkout.capture('known-postcode');
  await checkout.shipTo('0000');
  await expect(page.getByRole('alert')).toContainText('postcode');
  await checkout.capture('unknown-postcode');
});

test('offers an invoice', async ({ request, checkout }, testInfo) => {
  await checkout.pay();
  await request.post('/api/jobs/render-invoices');
  const invoice = await checkout.downloadInvoice();
  testInfo.attach('invoice', { path: invoice });
});
