import fc from "fast-check";
import { expect, test } from "vitest";
import { criteriaCell, criteriaInCell } from "./criteria-cell.ts";

test("criteria read as a numbered list, with their marks", () => {
  const criteria = [
    { description: "Tax is added,\nalso to gifts.", required: true, check: "npm test" },
    { description: "It is cached.", required: false, check: null },
  ];
  expect(criteriaCell(criteria)).toBe(
    "1. Tax is added,\n   also to gifts.\n   $ npm test\n2. (optional) It is cached.",
  );
});

test("any criteria come back from their cell, and no text turns into a command", () => {
  const unit = fc.constantFrom("a", " ", "\n", "\r", "\\", "$ ", "(optional) ", "2. ", "   ");
  const text = fc.string({ unit, minLength: 1 });
  const criterion = fc.record({
    description: text,
    required: fc.boolean(),
    check: fc.option(text, { nil: undefined }),
  });
  fc.assert(
    fc.property(fc.array(criterion, { minLength: 1, maxLength: 12 }), (criteria) => {
      expect(criteriaInCell(criteriaCell(criteria))).toEqual(criteria);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a cell of another shape is left to its reader", () => {
  for (const cell of ["", "- [ ] One", "1. One\nTwo", "1. One\n3. Three"]) expect(criteriaInCell(cell)).toBeUndefined();
});
