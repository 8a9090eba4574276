import type { FullConfig } from '@playwright/test';
import { cpSync, existsSync } from 'node:fs';

export default function archive(config: FullConfig) {
  const { outputDir } = config.projects[0];
  if (existsSync(outputDir)) cpSync(outputDir, 'archive', { recursive: true });
}
