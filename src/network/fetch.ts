import { Readable } from "node:stream";
import { NetworkError } from "./errors.ts";
import { proxyFor } from "./proxy.ts";
import { send } from "./send.ts";

const WITHOUT_BODY = [204, 205, 304];

/** `fetch`, by the way that `send` takes and with its errors. It follows no redirect, whose way may be another. */
export async function fetchOnce(address: string, init: RequestInit): Promise<Response> {
  const url = new URL(address);
  if (!proxyFor(url))
    return fetch(address, { ...init, redirect: "manual" }).catch((error) => {
      throw NetworkError.from(error);
    });

  const request = new Request(url, init);
  const answer = await send(url, {
    method: request.method,
    headers: Object.fromEntries(request.headers),
    body: request.body ? new Uint8Array(await request.arrayBuffer()) : undefined,
    signal: init.signal ?? undefined,
  });
  const { statusCode: status = 0, headersDistinct } = answer;
  const headers = Object.entries(headersDistinct).flatMap(([name, values = []]) =>
    values.map((value): [string, string] => [name, value]),
  );
  if (!WITHOUT_BODY.includes(status))
    return new Response(Readable.toWeb(answer) as ReadableStream, { status, headers });
  answer.resume();
  return new Response(null, { status, headers });
}
