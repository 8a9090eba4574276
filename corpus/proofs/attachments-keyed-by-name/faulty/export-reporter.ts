import type { Reporter, TestCase, TestResult } from '@playwright/test/reporter';
import { appendFileSync } from 'node:fs';

export default class ExportReporter implements Reporter {
  onTestEnd(test: TestCase, result: TestResult) {
    const bodies = new Map(result.attachments.map((item) => [item.name, item.body]));
    appendFileSync('export.txt', [...bodies.values()].join(', '));
  }
}
