import { expect, test } from "vitest";
import { splitAtKeys } from "./keys-in-text.ts";

function marked(text: string): string {
  const pieces = splitAtKeys(text, new Set(["SHOP", "B2B"]));
  return pieces.map((piece) => (piece.isKey ? `<${piece.text}>` : piece.text)).join("");
}

test.for([
  "<SHOP-42>",
  "See <SHOP-1>, <B2B-20> and (<SHOP-3>).",
  "Fixes:<SHOP-1>; #<SHOP-2>'s test",
  "<SHOP-1>/<SHOP-2>/UTF-8",
  "<SHOP-1>..<SHOP-5> - and <SHOP-6>—later",
  "先做<SHOP-1>，再做（<SHOP-2>）和<SHOP-3>。",
  "<SHOP-1>を参照",
])("a key that stands by itself is found: %s", (expected) => {
  expect(marked(expected.replace(/[<>]/g, ""))).toBe(expected);
});

test.for([
  "UTF-8, SHA-256 and GPT-4",
  "WORKSHOP-1 éSHOP-1 SHOP-1a SHOP-1_b SHOP-01 SHOP-0 SHOP-1234567890 shop-1",
  "chorus/SHOP-42 SHOP-42-retry-payments SHOP-42-修复 fix-SHOP-42 SHOP-42/retry",
  String.raw`SHOP-1.md SHOP-1.2 /SHOP-1 C:\notes\SHOP-1 example.com/browse/SHOP-1 page?id=SHOP-1 SHOP-1@host`,
])("another prefix, or a part of a longer name, stays text: %s", (text) => {
  expect(marked(text)).toBe(text);
});
