import type { Page, TestInfo } from '@playwright/test';

export async function saveForGallery(page: Page, testInfo: TestInfo) {
  await page.screenshot({ path: `gallery/${testInfo.title}.png`, fullPage: true });
}

export async function attachJson(testInfo: TestInfo, label: string, value: unknown) {
  await testInfo.attach(label, { body: JSON.stringify(value, null, 2), contentType: 'application/json' });
}
