import fc from "fast-check";
import { expect, test } from "vitest";
import { openingOf, parseMentions } from "./mention-syntax.ts";

const uuid = (n: number) => `abcdef00-0000-4000-8000-${String(n).padStart(12, "0")}`;
const to = (n: number, name = "Name") => `@[${name}](user:${uuid(n)})`;

test.for([
  [`Hi ${to(1)}, ${to(2)}`, [1, 2]],
  [`${to(1)} ${to(1, "Other label").toUpperCase()}`, [1]],
  [to(1, "a [b (c)\n@[d"), [1]],
  [`[x] @[unclosed ${to(1, "")}`, [1]],
  [to(1, "a]b"), []],
  [to(1).slice(1), []],
  [`@[Name](team:${uuid(1)}) @[Name](user:123) @[Name] (user:${uuid(1)})`, []],
  [[0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10].map((n) => to(n)).join(""), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]],
])("the targets of %j are the first ten distinct ones", ([text, targets]) => {
  expect(parseMentions(text)).toMatchObject(targets.map((n) => ({ type: "user", uuid: uuid(n) })));
});

test("an excerpt is storable text of up to 120 characters that shows its mention by name", () => {
  const around = fc.string({ unit: fc.constantFrom("a", " ", "😀", "]", "\n"), maxLength: 300, size: "max" });
  fc.assert(
    fc.property(around, around, (before, after) => {
      const [{ excerpt }] = parseMentions(before + to(1) + after);
      expect(excerpt).toContain("@Name");
      expect(excerpt.isWellFormed() && [...excerpt].length <= 120).toBe(true);
    }),
    { seed: 1 },
  );
  expect(openingOf(`Ask ${to(1)}.`)).toBe("Ask @Name.");
});
