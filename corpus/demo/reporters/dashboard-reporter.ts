import type { Reporter, TestCase, TestResult } from '@playwright/test/reporter';
import { writeFile } from 'node:fs/promises';

export default class DashboardReporter implements Reporter {
  private readonly attempts: object[] = [];

  onTestEnd(test: TestCase, result: TestResult) {
    const files = Object.fromEntries(result.attachments.map((item) => [item.name, item.path]));
    this.attempts.push({ id: test.id, retry: result.retry, status: result.status, files });
  }

  async onEnd() {
    await writeFile('dashboard.json', JSON.stringify(this.attempts));
  }
}
