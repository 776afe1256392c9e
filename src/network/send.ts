import type { IncomingMessage, OutgoingHttpHeaders, RequestOptions } from "node:http";
import { certificateError, NetworkError, reasonOf } from "./errors.ts";
import { type HttpProxy, nameOf, proxyFor } from "./proxy.ts";

export interface Outgoing {
  method?: string;
  headers: OutgoingHttpHeaders;
  body?: string | Uint8Array;
  signal?: AbortSignal;
}

/** What a proxy answers when it forbids a plain HTTP request, or cannot pass it on. */
const PROXY_STATUSES = [403, 502, 503, 504];

function request(url: URL, { body, ...options }: Outgoing, agent: RequestOptions["agent"]): Promise<IncomingMessage> {
  // Not fetch, and not an import, which on newer Node loads fetch's library too: that doubles the time of a hook.
  const http = process.getBuiltinModule(
    url.protocol === "https:" ? "node:https" : "node:http",
  ) as typeof import("node:http");
  return new Promise((resolve, reject) => {
    http
      .request(url, { ...options, agent }, resolve)
      .on("error", reject)
      .end(body);
  });
}

function refusalBy(proxy: HttpProxy, status: number, { hostname }: URL, isUnsent: boolean): NetworkError {
  const reason = `${nameOf(proxy)} answered ${status}`;
  const orDirectly = `or add ${hostname} to NO_PROXY.`;
  if (status >= 500)
    return new NetworkError(
      reason,
      isUnsent ? "down" : "other",
      `Check that the server is running and that the proxy reaches it, ${orDirectly}`,
    );
  if (status !== 407) return new NetworkError(reason, "other", `Have the proxy allow this address, ${orDirectly}`);
  const remedy = proxy.authorization
    ? `Check the user and password in ${proxy.variable}. They must be percent-encoded, and the proxy must take Basic authentication.`
    : `It wants a user and password: write ${proxy.variable} as http://user:password@host:port.`;
  return new NetworkError(reason, "other", remedy);
}

/** HTTPS goes through a tunnel. Plain HTTP is handed to the proxy, since most allow a tunnel only to port 443. */
async function sendThrough(proxy: HttpProxy, url: URL, outgoing: Outgoing): Promise<IncomingMessage> {
  const { HttpProxyAgent, HttpsProxyAgent } = await import("./proxy-agents.ts");
  const isTunnel = url.protocol === "https:";
  // The password goes as a header, because the library prints its URL when DEBUG is set.
  const headers = proxy.authorization ? { "Proxy-Authorization": proxy.authorization } : {};
  // Aborting a request does not end a connection that still waits for its tunnel.
  const agent = new (isTunnel ? HttpsProxyAgent : HttpProxyAgent)(proxy.origin, { headers, signal: outgoing.signal });
  /** The proxy's answer to the request for a tunnel. For plain HTTP it is empty, and says that it took the connection. */
  let greeting: { statusCode?: number } | undefined;
  agent.once("proxyConnect", (connect) => {
    greeting = connect;
  });

  const result = await request(url, outgoing, agent).catch((error: Error) => error);
  const { statusCode: tunnelStatus = 200 } = greeting ?? {};
  if (result instanceof Error) {
    if (tunnelStatus !== 200) throw refusalBy(proxy, tunnelStatus, url, true);
    throw (
      certificateError(result, isTunnel && greeting ? "its" : `${nameOf(proxy)}: its`) ??
      new NetworkError(
        `${nameOf(proxy)} ${greeting ? "lost the connection" : "does not answer"}: ${reasonOf(result)}`,
        greeting ? "other" : "down",
        `Check that the proxy is running and ${proxy.variable} is right, or add ${url.hostname} to NO_PROXY.`,
      )
    );
  }
  const { statusCode = 0, headers: { "content-type": type = "" } = {} } = result;
  // Without a tunnel, only the body tells the proxy's answers from those of an API behind it.
  const isProxysOwn = isTunnel
    ? tunnelStatus !== 200
    : statusCode === 407 || (PROXY_STATUSES.includes(statusCode) && !type.includes("json"));
  if (!isProxysOwn) return result;
  result.destroy();
  throw refusalBy(proxy, statusCode, url, isTunnel);
}

/**
 * One request on a connection of its own, through the proxy that the environment names for it. Resolves once the
 * answer's headers are in, and follows no redirect. Rejects with a `NetworkError`, also when it is aborted.
 */
export async function send(url: URL, outgoing: Outgoing): Promise<IncomingMessage> {
  const proxy = proxyFor(url);
  if (proxy) return sendThrough(proxy, url, outgoing);
  // Node's shared agent may have been told to use a proxy by rules of its own.
  return request(url, outgoing, false).catch((error) => {
    throw NetworkError.from(error);
  });
}
