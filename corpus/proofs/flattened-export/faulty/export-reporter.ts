import type { Reporter, TestCase, TestResult } from '@playwright/test/reporter';
import { mkdirSync, writeFileSync } from 'node:fs';

export default class ExportReporter implements Reporter {
  onTestEnd(test: TestCase, result: TestResult) {
    mkdirSync('export', { recursive: true });
    writeFileSync(`export/${test.id}.txt`, result.status);
  }
}
