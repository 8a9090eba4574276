import type { Page, TestInfo } from '@playwright/test';

export class CheckoutPage {
  constructor(
    private readonly page: Page,
    private readonly testInfo: TestInfo,
  ) {}

  async shipTo(postcode: string) {
    await this.page.goto('/checkout');
    await this.page.getByLabel('Postcode').fill(postcode);
  }

  async pay() {
    await this.page.getByRole('button', { name: 'Pay now' }).click();
  }

  async capture(name = 'checkout') {
    await this.page.screenshot({ path: this.testInfo.outputPath(`${name}.png`) });
  }

  async downloadInvoice() {
    const started = this.page.waitForEvent('download');
    await this.page.getByRole('link', { name: 'Invoice' }).click();
    const download = await started;
    const file = this.testInfo.outputPath('invoice.pdf');
    await download.saveAs(file);
    return file;
  }
}
