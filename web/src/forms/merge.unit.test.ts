import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeList, mergeText } from "./merge.ts";

const merged = (before, mine, theirs) => mergeText({ before, mine, theirs }, { mine: "Yours", theirs: "Theirs" });

test.for([
  ["other lines", "a\n\nb", "A\n\nb", "a\n\nB", "A\n\nB"],
  [
    "other sentences of one line",
    "Retry a payment.",
    "Repeat a payment.",
    "Retry a payment. Log it.",
    "Repeat a payment. Log it.",
  ],
  ["a sentence each, at the end", "Retry.", "Retry. Wait first.", "Retry. Log it.", "Retry. Log it. Wait first."],
  ["a text that was empty", "", "Mine", "Theirs", "Theirs\nMine"],
  [
    "Chinese",
    "重试付款，记录结果。",
    "重新付款，记录结果。",
    "重试付款，记录结果。通知用户。",
    "重新付款，记录结果。通知用户。",
  ],
  ["an addition that one carries on", "Retry.", "Retry. Log it. Wait.", "Retry. Log it.", "Retry. Log it. Wait."],
  ["lines that one carries on", "a", "a\nb.", "a\nb. c.\nd", "a\nb. c.\nd"],
  ["the same change", "a b", "a c", "a c", "a c"],
  ["CRLF, which a text area drops", "a\r\n\r\nb", "A\n\nb", "a\r\n\r\nB", "A\r\n\r\nB"],
])("changes merge: %s", ([, before, mine, theirs, value]) => {
  expect(merged(before, mine, theirs)).toEqual({ value, isOverlapping: false });
});

test.for([
  ["Four tries.", "Five tries.", "Four tries.\n=======\nFive tries."],
  ["Four tries.", undefined, "Four tries.\n======="],
])("what both changed is kept twice: %s and %s", ([mine, theirs, between]) => {
  const text = (line) => ["Limits", line, "End"].filter(Boolean).join("\n");
  expect(merged(text("Three tries."), text(mine), text(theirs))).toEqual({
    value: `Limits\n<<<<<<< Yours\n${between}\n>>>>>>> Theirs\nEnd`,
    isOverlapping: true,
  });
});

test.for([
  ["Use version 1.5 of it.", "Use version 2.5 of it.", "Use version 1.8 of it."],
  ["Do not retry a refund.", "Do retry a refund.", "Do not retry a payment."],
  ["超时为三十秒。", "超时为五十秒。", "超时为三十分。"],
])("two changes to one clause never make a third: %s", ([before, mine, theirs]) => {
  expect(merged(before, mine, theirs).value).toBe(`<<<<<<< Yours\n${mine}\n=======\n${theirs}\n>>>>>>> Theirs`);
});

test("no word that either wrote is lost", () => {
  const edits = fc.array(fc.tuple(fc.nat(20), fc.nat(2), fc.constantFrom(" ", "\n")), { maxLength: 4 });
  const before = ["one ", "two\n", "three ", "four ", "five\n", "\n", "six"];
  function edited(changes, who: string): string {
    const words = [...before];
    for (const [index, [at, removed, space]] of changes.entries())
      words.splice(at % (words.length + 1), removed, ` ${who}${index}${space}`);
    return words.join("");
  }
  fc.assert(
    fc.property(edits, edits, (ours, others) => {
      const [mine, theirs] = [edited(ours, "mine"), edited(others, "theirs")];
      const { value } = merged(before.join(""), mine, theirs);
      for (const word of `${mine} ${theirs}`.match(/(mine|theirs)\d/g) ?? []) expect(value).toContain(word);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a list takes both people's additions and removals", () => {
  expect(mergeList({ before: ["a", "b", "c"], mine: ["b", "c", "d"], theirs: ["a", "b", "e", "d"] }).value).toEqual([
    "b",
    "d",
    "e",
  ]);
});

test("an item that the other reworded keeps its place", () => {
  const lists = { before: ["a", "b", "c"], mine: ["a", "b", "C"], theirs: ["A", "A2", "b", "c"] };
  expect(mergeList(lists).value).toEqual(["A", "A2", "b", "C"]);
});
