import fc from "fast-check";
import { expect, test } from "vitest";
import { defaultPrefix } from "./default-prefix.ts";
import { parsePrefix } from "./keys.ts";

test.each([
  ["Shop", [], "SHOP"],
  ["The checkout service", [], "CHEC"],
  ["Café d’été", [], "CAFE"],
  ["🛒 2027 web-shop", [], "WEB"],
  ["Ｓｈｏｐ", [], "SHOP"],
  ["X ray", [], "XR"],
  ["API 网关", [], "API"],
  ["在线商城后台", [], "ZXSC"],
  ["订单系统", [], "DDXT"],
  ["在庫の管理", [], "PROJ"],
  ["🚀", ["PROJ", "PROJ2"], "PROJ3"],
  ["Shop backend", ["SHOP"], "SB"],
  ["Shop backend", ["SHOP", "SB"], "SHOP2"],
  ["UTF tools", [], "UT"],
])("a project named %s, beside %j, gets the prefix %s", (name, taken, prefix) => {
  expect(defaultPrefix(name, new Set(taken))).toBe(prefix);
});

test("any name gets a valid prefix, however often it is used", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), (name) => {
      const taken = new Set<string>();
      for (let count = 0; count < 12; count++) taken.add(defaultPrefix(name, taken));
      expect([...taken].filter((prefix) => parsePrefix(prefix) === prefix)).toHaveLength(12);
    }),
  );
});
