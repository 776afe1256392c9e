import fc from "fast-check";
import { expect, test } from "vitest";
import { callToContinue, callToRead, parsePlace, restAt } from "./kept-replies.ts";
import { describeCall, parseCall } from "./replies.ts";
import { fitsWithin, shortenReply, textOf } from "./shortening.ts";

const text = fc
  .tuple(fc.constantFrom("word ", "重试", "😀", '"\\', "\u0001", "a\n"), fc.constantFrom(0, 5, 40, 400, 3000))
  .map(([unit, count]) => unit.repeat(count));
const name = fc.oneof(fc.constantFrom("a", "b.c", "d e", "文", "0"), fc.uuid());
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, fc.constantFrom(null, true, 12)),
    fc.array(tie("value"), { maxLength: 6 }),
    fc.array(fc.uuid(), { maxLength: 300, size: "max" }),
    fc.dictionary(name, tie("value"), { maxKeys: 8, noNullPrototype: true }),
  ),
}));

/** Shortens `reply`, and joins it again from the parts of `kept` that its omissions name. */
function readWhole(kept, reply, limit: number, callFor) {
  if (fitsWithin(textOf(reply), limit)) return reply;
  const { shown, cuts } = shortenReply(reply, limit, callFor);
  expect(fitsWithin(textOf(shown), limit)).toBe(true);
  expect(textOf(shown), "no half of a surrogate pair").not.toMatch(/\\ud[89a-f]/);
  const { omitted, ...fields } = structuredClone(shown);
  const root = { fields };
  for (const [index, cut] of cuts.entries()) {
    const { from } = parseCall(omitted[index].call).args;
    expect(from, "it advances").not.toBe(reply.from);
    const next = { from, rest: restAt(kept, parsePlace(from)) };
    const { rest } = readWhole(kept, next, limit, (further) => callToContinue(next, further));
    const path = ["fields", ...cut.path];
    const holder = path.slice(0, -1).reduce((outer, step) => outer[step], root);
    const opening = holder[path.at(-1)];
    holder[path.at(-1)] = opening.concat?.(rest) ?? { ...opening, ...rest };
  }
  return root.fields;
}

test("a reply of any shape fits any limit, and its parts join to the whole", () => {
  const replies = fc.dictionary(name, value, { maxKeys: 12, noNullPrototype: true });
  fc.assert(
    fc.property(replies, fc.constantFrom(4000, 8000, 40_000), (reply, limit) => {
      expect(readWhole(reply, reply, limit, (cut) => callToRead({ replyId: "id", ...cut }))).toEqual(reply);
    }),
    { seed: 1, numRuns: 100 },
  );
});

test("a call is read back as it was written, whatever its values hold", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), (label) => {
      const call = describeCall("chorus_get_proposal", { label, absent: undefined, page: 2 });
      expect(parseCall(call)).toEqual({ tool: "chorus_get_proposal", args: { label, page: "2" } });
    }),
    { seed: 1 },
  );
});
