import { test, expect } from '@fixtures';
import { attachJson } from '@support/evidence';

for (const query of ['kettle', 'teapot']) {
  test(`finds a ${query}`, async ({ request }, testInfo) => {
    const response = await request.post('/api/search', { data: { query } });
    await attachJson(testInfo, 'results', await response.json());
    await expect(response).toBeOK();
  });
}

test('lays out results at every width', async ({ page }, testInfo) => {
  await page.goto('/search?q=kettle');
  for (const width of [360, 768, 1280]) {
    await page.setViewportSize({ width, height: 800 });
    await page.screenshot({ path: testInfo.outputPath(`results-${width}.png`) });
    await expect(page.getByRole('list', { name: 'Results' })).toBeInViewport();
  }
});
