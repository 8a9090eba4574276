import type { Reporter, TestCase, TestResult } from '@playwright/test/reporter';
import { upload } from './dashboard';

export default class DashboardReporter implements Reporter {
  async onTestEnd(test: TestCase, result: TestResult) {
    await upload(result.status);
  }
}
