import { isIP } from "node:net";
import type { MiddlewareHandler } from "hono";
import { forbidden } from "../../core/errors.ts";
import type { Env, Request } from "./exchange.ts";

/** A page on another site can make a name of its own resolve to this server, so only known names are served. */
export function knownHostsOnly(publicUrl: URL | undefined): MiddlewareHandler<Env> {
  return (c, next) => {
    const { hostname } = new URL(c.req.url);
    if (hostname === "localhost" || hostname === publicUrl?.hostname || isIP(hostname.replace(/^\[|\]$/g, "")))
      return next();
    throw forbidden(
      { id: "unknown_host_name" },
      "This server does not answer to that host name. Use its address, or set CHORUS_PUBLIC_URL to the name.",
    );
  };
}

/** Browsers name the page that a request comes from. Programs name none, and are not at issue. */
export function requireOwnOrigin(c: Request, publicUrl: URL | undefined): void {
  const origin = c.req.header("origin");
  if (origin === undefined || origin === publicUrl?.origin) return;
  if (origin.replace(/^https?:\/\//, "") === new URL(c.req.url).host) return;
  throw forbidden(
    { id: "foreign_origin" },
    "Requests from another site's pages are refused. Behind a proxy, set CHORUS_PUBLIC_URL to the address that people use.",
  );
}

/** Where links and identity providers send people. Without a public URL, it is where this request came in. */
export function publicOrigin(c: Request, publicUrl: URL | undefined): string {
  return (publicUrl ?? new URL(c.req.url)).origin;
}
