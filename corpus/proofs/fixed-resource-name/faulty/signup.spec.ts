import { test, expect, type APIRequestContext } from '@playwright/test';

async function register(request: APIRequestContext, plan: string) {
  const response = await request.post('/api/users', { data: { email: 'buyer@example.com', plan } });
  expect(response.status()).toBe(201);
}

test('registers on the free plan', async ({ request }) => {
  await register(request, 'free');
});

test('registers on the paid plan', async ({ request }) => {
  await register(request, 'paid');
});
