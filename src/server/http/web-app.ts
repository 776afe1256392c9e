import { join } from "node:path";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono, type MiddlewareHandler } from "hono";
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

/**
 * An asset's name holds the hash of its content, so it is read and compressed once, and then answered from memory.
 * A page loads dozens of them.
 */
function keepAssets(): MiddlewareHandler<Env> {
  const kept = new Map<string, { body: ArrayBuffer; headers: [string, string][] }>();
  return async (c, next) => {
    const isPlainGet = c.req.method === "GET" && !c.req.header("range");
    if (!isPlainGet || !/\bgzip\b(?!;)/.test(c.req.header("accept-encoding") ?? "")) return next();
    // Where the disk ignores case, every spelling of a name finds the file.
    const name = c.req.path.toLowerCase();
    const known = kept.get(name);
    if (known) return new Response(known.body, { headers: known.headers });
    await next();
    if (c.res.status !== 200) return;
    const asset = { body: await c.res.arrayBuffer(), headers: [...c.res.headers] };
    kept.set(name, asset);
    c.res = new Response(asset.body, c.res);
  };
}

export function webAppRoutes(root: string): Hono<Env> {
  const page = serveStatic<Env>({ path: join(root, "index.html") });
  return new Hono<Env>()
    .get("/assets/:name{[\\w.-]+\\.(?:js|css)}", keepAssets())
    .get("*", HEADERS, compress(), async (c, next) => {
      await next();
      const isHashed = c.req.path.startsWith("/assets/") && c.res.ok;
      c.header("Cache-Control", isHashed ? "public, max-age=31536000, immutable" : "no-cache");
    })
    .get("*", serveStatic({ root }))
    .get("*", (c, next) => (NOT_A_PAGE.test(c.req.path) ? next() : page(c, next)));
}
