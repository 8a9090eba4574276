// Runs code-server on loopback, with its own data folder and only the given extension.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import readline from 'node:readline';

export async function startCodeServer(folder, vsix) {
  const flags = [
    ['--config', path.join(folder, 'config.yaml')],
    ['--user-data-dir', folder],
    ['--extensions-dir', path.join(folder, 'extensions')],
  ].flat();
  const env = {
    ...process.env,
    PASSWORD: crypto.randomUUID(),
    // Keeps it from asking a marketplace about the extension.
    EXTENSIONS_GALLERY: '{}',
    // Keeps this PATH, which a login shell's would replace.
    VSCODE_CLI: '1',
  };
  execFileSync('code-server', [...flags, '--install-extension', vsix], { env });
  const server = spawn(
    'code-server',
    [...flags, '--bind-addr', '127.0.0.1:0', '--disable-telemetry', '--disable-update-check'],
    { env, detached: true, stdio: ['ignore', 'pipe', 'ignore'] },
  );
  const exited = once(server, 'exit');
  const stop = async () => {
    // The whole group, so that the extension host and pwlint end too.
    if (server.exitCode === null && server.signalCode === null) process.kill(-server.pid);
    await exited;
  };
  for await (const line of readline.createInterface(server.stdout)) {
    const url = line.match(/listening on (http:\S+)/)?.[1];
    if (url) {
      server.stdout.resume();
      return { url, password: env.PASSWORD, stop };
    }
  }
  throw new Error('code-server ended before it listened');
}
