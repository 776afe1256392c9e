import { expect, test } from "vitest";
import { localUrlOf } from "./address.ts";
import { listen } from "./listen.ts";

test.for([
  ["127.0.0.1", "http://localhost:80"],
  ["0.0.0.0", "http://localhost:80"],
  ["::", "http://localhost:80"],
  ["127.0.0.10", "http://127.0.0.10:80"],
  ["2001:db8::1", "http://[2001:db8::1]:80"],
])("a server on %s sends people to %s", ([address, url]) => {
  expect(localUrlOf({ address, port: 80 })).toBe(url);
});

test("a server that was given a name is known by its address, since it would refuse the name", async () => {
  const { address, close } = await listen(() => {}, "localhost", 0);
  await close();
  expect(["127.0.0.1", "::1"]).toContain(address);
});
