import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface Received {
  path: string;
  headers: Record<string, string>;
  body: string;
}

type Reply = (response: ServerResponse, request: Received) => void;

export const answerWith =
  (status: number, headers = {}): Reply =>
  (response) =>
    response.writeHead(status, headers).end("The receiver's own words");

export const hang: Reply = () => {};

/** A webhook's receiver on loopback. Each request uses up the first of `replies`, and with none left gets a 200. */
export async function startReceiver(host = "127.0.0.1") {
  const requests: Received[] = [];
  const replies: Reply[] = [];
  const server = createServer(async (request, response) => {
    const received = { path: request.url, headers: request.headers, body: await text(request) } as Received;
    requests.push(received);
    (replies.shift() ?? answerWith(200))(response, received);
  });
  await once(server.listen(0, host), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    url: `http://${host}:${port}/hooks/the-secret-part-of-it`,
    port,
    requests,
    replies,
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
