import fc from "fast-check";
import { expect, test } from "vitest";
import { clip } from "./text.ts";

test("a text within the limit is whole, and a longer one fills it and ends in three dots", () => {
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom("a", "é", "😀"), { maxLength: 30, size: "max" }),
      fc.integer({ min: 4, max: 20 }),
      (points, limit) => {
        const expected = points.length <= limit ? points : [...points.slice(0, limit - 3), "..."];
        expect(clip(points.join(""), limit)).toBe(expected.join(""));
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});
