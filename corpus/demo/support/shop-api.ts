import { expect, type APIRequestContext } from '@playwright/test';
import { randomUUID } from 'node:crypto';

export type Product = { slug: string; title: string; price: number };

export class ShopApi {
  constructor(private readonly request: APIRequestContext) {}

  async createProduct(title: string, price: number): Promise<Product> {
    const product = { slug: `product-${randomUUID()}`, title, price };
    await expect(await this.request.post('/api/products', { data: product })).toBeOK();
    return product;
  }

  async deleteProduct(slug: string) {
    await this.request.delete(`/api/products/${slug}`);
  }

  async createCustomer(name: string, email = 'new.customer@example.com') {
    const response = await this.request.post('/api/customers', { data: { name, email } });
    await expect(response).toBeOK();
    return response.json();
  }
}
