import { rmSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { scratchDir } from "../../../test/support/scratch.ts";
import { writeFiles } from "../../../test/system/daemon/git.ts";
import { webAppRoutes } from "./web-app.ts";

test("an asset is read and compressed once, and each client still gets an encoding that it takes", async () => {
  const [root, script] = [scratchDir("web"), "console.log(1);\n".repeat(200)];
  writeFiles(root, { "index.html": "<!doctype html>", "assets/app-B1a2.js": script });
  const app = webAppRoutes(root);
  const get = (encoding: string) => app.request("/assets/app-B1a2.js", { headers: { "accept-encoding": encoding } });

  const first = await get("gzip, deflate, br");
  for (const encoding of ["identity", "gzip;q=0"]) expect(await (await get(encoding)).text()).toBe(script);
  rmSync(join(root, "assets"), { recursive: true });
  const second = await get("gzip");

  for (const reply of [first, second]) expect(gunzipSync(await reply.arrayBuffer()).toString()).toBe(script);
  expect([...second.headers]).toEqual([...first.headers]);
  expect(second.headers.get("cache-control")).toContain("immutable");
  expect(second.headers.get("content-security-policy")).toContain("default-src 'self'");
});
