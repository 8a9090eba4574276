import { once } from 'node:events';
import { appendFile } from 'node:fs/promises';

// A slow upload without a clock: it goes through once the process has nothing else left to do.
export async function upload(status: string) {
  await once(process, 'beforeExit');
  await appendFile('dashboard.txt', status);
}
