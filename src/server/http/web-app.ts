import { join } from "node:path";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { compress } from "hono/compress";
import { secureHeaders } from "hono/secure-headers";
import type { Env } from "./exchange.ts";

/** Agents write much of what the pages show, so a page may load and run nothing but the app's own files. */
const HEADERS = secureHeaders({
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
  contentSecurityPolicy: {
    defaultSrc: ["'self'"],
    // Popovers, the graph and diagrams position themselves with inline styles.
    styleSrc: ["'self'", "'unsafe-inline'"],
    imgSrc: ["'self'", "data:", "blob:"],
    objectSrc: ["'none'"],
    baseUri: ["'none'"],
    formAction: ["'self'"],
    frameAncestors: ["'none'"],
  },
});

/** MCP clients probe these after a 401, and must get a JSON 404 where a person would get the app. */
const NOT_A_PAGE = /^\/(?:api|assets|skill|\.well-known|register|authorize|token)(?:\/|$)/;

export function webAppRoutes(root: string): Hono<Env> {
  const page = serveStatic<Env>({ path: join(root, "index.html") });
  return new Hono<Env>()
    .get("*", HEADERS, compress(), async (c, next) => {
      await next();
      const isHashed = c.req.path.startsWith("/assets/") && c.res.ok;
      c.header("Cache-Control", isHashed ? "public, max-age=31536000, immutable" : "no-cache");
    })
    .get("*", serveStatic({ root }))
    .get("*", (c, next) => (NOT_A_PAGE.test(c.req.path) ? next() : page(c, next)));
}
