import { expect, test } from "vitest";
import "../i18n.ts";
import { formatCost } from "./cost.tsx";

const used = { inputTokens: 300_000, cachedTokens: 5_000_000, outputTokens: 10_000 };

test.each([
  [{}, "310k tokens"],
  [{ costUsd: 4.2 }, "$4.20"],
  [{ costUsd: 1234.5, unpricedTokens: 1500 }, "$1,234.50 + 1.5k tokens"],
  [{ costUsd: 0.0004 }, "<$0.01"],
  [{ costUsd: 0 }, "$0.00"],
])("a cost with %o reads %s", (reported, text) => {
  expect(formatCost({ ...used, ...reported })).toBe(text);
});
