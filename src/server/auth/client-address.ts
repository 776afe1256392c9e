import { isIP, isIPv6 } from "node:net";
import type { HttpBindings } from "@hono/node-server";
import { expandIPv6 } from "hono/utils/ipaddr";
import type { AppOptions, Request } from "../http/exchange.ts";

/**
 * Whom sign-in failures are counted against. Each proxy appends the address that it saw to X-Forwarded-For, so
 * all that stands left of the trusted proxies' entries is the client's own claim.
 */
export function clientAddress(c: Request, { trustProxy = 0 }: AppOptions): string | undefined {
  const peer = (c.env as HttpBindings | undefined)?.incoming.socket.remoteAddress;
  const hops = [...(c.req.header("x-forwarded-for")?.split(",") ?? []), peer];
  const forwarded = withoutPort(hops.slice(-1 - trustProxy)[0]?.trim() ?? "");
  const address = (isIP(forwarded) ? forwarded : peer)?.replace(/^::ffff:(?=\d+\.)/i, "");
  // One subscriber has a whole /64.
  return address && isIPv6(address) ? expandIPv6(address.toLowerCase()).split(":", 4).join(":") : address;
}

function withoutPort(address: string): string {
  return address.replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2");
}
