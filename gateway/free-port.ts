import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

export const loopback = "127.0.0.1";

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, loopback);
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
