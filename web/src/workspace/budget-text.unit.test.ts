import { expect, test } from "vitest";
import { parseTokens, parseUsd } from "./budget-text.ts";

test("dollars are read as people write them, and nothing else is taken for an amount or for no limit", () => {
  expect(["20", " $7.50 ", ".5", "1,000", "２０", " "].map(parseUsd)).toEqual([20, 7.5, 0.5, 1000, 20, null]);
  for (const text of ["1,5", "-3", "$", ".", "ten", "1e3", "5k"]) expect(parseUsd(text), text).toBeNaN();
});

test("tokens are whole, and may be abbreviated as the app shows them", () => {
  expect(["500,000", "500k", "1.1 M", "31万", ""].map(parseTokens)).toEqual([
    500_000,
    500_000,
    1_100_000,
    310_000,
    null,
  ]);
  for (const text of ["1.5", "500.000", "k", "-1", "$5"]) expect(parseTokens(text), text).toBeNaN();
});
