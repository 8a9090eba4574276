import type { Locator, Page } from '@playwright/test';
import type { Product } from '@support/shop-api';

export class CartPage {
  readonly total: Locator;

  constructor(private readonly page: Page) {
    this.total = page.getByTestId('cart-total');
  }

  async add(product: Product) {
    await this.page.goto(`/products/${product.slug}`);
    await this.page.getByRole('button', { name: 'Add to cart' }).click();
  }

  async remove(product: Product) {
    await this.page.getByRole('button', { name: `Remove ${product.title}` }).click();
  }
}
