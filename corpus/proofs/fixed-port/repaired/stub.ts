import { once } from 'node:events';
import { createServer } from 'node:http';

export async function startStub() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  return server;
}
