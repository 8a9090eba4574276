import { test, expect } from '@fixtures';
import { saveForGallery } from '@support/evidence';

test.describe('cart', () => {
  test.beforeEach(async ({ cart, kettle }) => {
    await cart.add(kettle);
  });

  test('adds an item', async ({ page, cart }, testInfo) => {
    await expect(cart.total).toHaveText('€40.00');
    await saveForGallery(page, testInfo);
  });

  test('removes an item', async ({ page, cart, kettle }, testInfo) => {
    await cart.remove(kettle);
    await expect(cart.total).toHaveText('€0.00');
    await testInfo.attach('empty cart', { body: await page.screenshot(), contentType: 'image/png' });
  });
});
