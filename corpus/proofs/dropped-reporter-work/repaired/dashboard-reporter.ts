import type { Reporter, TestCase, TestResult } from '@playwright/test/reporter';
import { upload } from './dashboard';

export default class DashboardReporter implements Reporter {
  private pending: Promise<void>[] = [];

  onTestEnd(test: TestCase, result: TestResult) {
    this.pending.push(upload(result.status));
  }

  async onEnd() {
    await Promise.all(this.pending);
  }
}
