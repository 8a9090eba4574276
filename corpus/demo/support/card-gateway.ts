import { createServer } from 'node:http';

// The shop's staging build sends card payments through a tunnel to this port.
export async function withCardGateway(pay: () => Promise<void>) {
  const gateway = createServer((request, response) => response.end('{"approved":true}'));
  gateway.listen(4010);
  try {
    await pay();
  } finally {
    gateway.close();
  }
}
