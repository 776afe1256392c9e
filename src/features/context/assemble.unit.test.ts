import { randomUUID } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { assembleContext } from "./assemble.ts";

const bytesOf = (value) => Buffer.byteLength(JSON.stringify(value));
const UNITS = ["word ", "重试机制", "😀", '"\\', "\u0001", "é\r\n", "\n\n## Retry\n\nretry text"];

const textUpTo = (...lengths: number[]) =>
  fc
    .tuple(
      fc.constantFrom(...UNITS),
      fc.constantFrom(...lengths).chain((length) => fc.nat(length)),
    )
    .map(([unit, length]) => `x${unit.repeat(Math.floor(length / unit.length))}`);
const listOf = (item, ...lengths: number[]) =>
  fc.constantFrom(...lengths).chain((maxLength) => fc.array(item, { maxLength, size: "max" }));

const uuid = fc.uuid();
const title = textUpTo(20, 499);
const text = textUpTo(30, 30, 300, 3000, 40_000);
const round = fc.record({ summary: text, commit: textUpTo(40, 199), prUrl: title, hasDiff: fc.boolean() });

const materials = fc
  .record({
    uuid,
    projectUuid: uuid,
    title,
    description: text,
    status: fc.constantFrom("in_progress", "to_verify"),
    criteria: listOf(fc.record({ uuid, description: textUpTo(30, 30, 600), devEvidence: text }), 1, 3, 12),
    submission: round,
    shortDiff: fc.option(textUpTo(300, 20_000)),
    changes: listOf(fc.record({ of: fc.constant("task"), uuid, removed: text, added: text }), 0, 1, 6),
    failure: fc.record({ number: fc.constant(1), reason: text, verdicts: fc.constant([]) }),
    attempts: listOf(text, 1, 10).map((all) => all.map((report, at) => ({ number: all.length - at, report }))),
    upstream: listOf(fc.record({ uuid, title, round }), 0, 2, 100),
    documents: listOf(fc.record({ uuid, title, type: fc.constant("tech_design"), content: text }), 0, 3, 6),
    approvalNote: fc.option(text),
    answeredRounds: listOf(
      fc.record({ text: title, options: fc.constant([]), answer: fc.record({ customText: text }) }),
      0,
      3,
    ).map((questions) => [{ questions }]),
    findings: fc.option(fc.record({ guarded: listOf(fc.record({ kind: fc.constant("tests"), names: text }), 0, 3) })),
    comments: listOf(fc.record({ author: title, content: text }), 1, 10),
  })
  .map((material) => ({
    ...material,
    round: 2,
    needsHuman: "review_rounds_exhausted",
    attempt: {
      number: 11,
      agentUuid: material.uuid,
      sessionUuid: material.uuid,
      leaseEndsAt: new Date(0).toISOString(),
    },
    commentCount: material.comments.length,
  }));

/** How each part's omission is worded. */
const NAMED = {
  task: /task/,
  changes: /changes/,
  feedback: /feedback/,
  handoff: /handoff/,
  upstream: /upstream/,
  documents: /document/,
  comments: /comments/,
};

test("for any sizes and scripts, the context keeps within maxBytes, criteria apart, and names what it cut", () => {
  fc.assert(
    fc.property(materials, fc.integer({ min: 2000, max: 30_000 }), (material, maxBytes) => {
      const whole = assembleContext(material, 2 ** 30);
      const context = assembleContext(material, maxBytes);
      const criteria = context.task.acceptanceCriteriaItems;

      expect(criteria).toMatchObject(material.criteria.map(({ uuid, description }) => ({ uuid, description })));
      const bare = material.criteria.map(({ uuid, description }) => ({ uuid, description }));
      expect(bytesOf(context)).toBeLessThanOrEqual(Math.max(maxBytes, 2000 + bytesOf(bare)));
      expect(JSON.stringify(context), "no half of a surrogate pair").not.toMatch(/\\ud[89a-f]/);
      for (const [name, words] of Object.entries(NAMED)) {
        const wasCut = JSON.stringify(context[name]) !== JSON.stringify(whole[name]);
        expect(
          context.omitted.some(({ what }) => words.test(what)),
          name,
        ).toBe(wasCut);
      }
      const [shown, all] = [context, whole].map(({ findings, decisions }) => JSON.stringify([findings, decisions]));
      expect(context.omitted.some(({ what }) => what.includes("findings"))).toBe(shown !== all);
      if (bytesOf(whole) <= 30_000) expect(assembleContext(material, Math.max(2000, bytesOf(whole)))).toEqual(whole);
    }),
    { seed: 1, numRuns: 100 },
  );
}, 120_000);

function materialOf(lengths: Record<string, number>) {
  const of = (part) => "x".repeat(lengths[part] ?? 1500);
  return {
    ...{ uuid: randomUUID(), title: "Task", status: "in_progress", description: of("task"), criteria: [] },
    changes: [{ of: "task", field: "title", removed: of("changes"), added: "" }],
    failure: { number: 1, reason: of("feedback"), verdicts: [] },
    attempts: [{ number: 1, report: of("handoff") }],
    upstream: [{ uuid: randomUUID(), title: "Before", round: { summary: of("upstream") } }],
    documents: [{ uuid: randomUUID(), title: "Design", type: "prd", content: of("documents") }],
    comments: [{ author: "Lead", content: of("comments") }],
    commentCount: 1,
    answeredRounds: [],
    shortDiff: null,
  };
}

const cutParts = ({ omitted }) =>
  Object.keys(NAMED).filter((name) => omitted.some(({ what }) => NAMED[name].test(what)));

test("parts go in whole in their order: task, changes, feedback, handoff, upstream, documents, comments", () => {
  for (const whole of [1, 2, 3, 4, 5, 6, 7])
    expect(cutParts(assembleContext(materialOf({}), 1450 + 1500 * whole))).toEqual(Object.keys(NAMED).slice(whole));
});

test("a part that cannot fit anyway leaves room for those after it, and takes what they leave", () => {
  const small = { changes: 200, feedback: 200, handoff: 200, upstream: 200, documents: 200, comments: 200 };
  const context = assembleContext(materialOf({ ...small, task: 100_000 }), 8000);

  expect(cutParts(context)).toEqual(["task"]);
  expect(bytesOf(context)).toBe(8000);
});

test("what is cut is read with a worker's own tools, and by part once the largest context has been asked for", () => {
  const material = materialOf(Object.fromEntries(Object.keys(NAMED).map((part) => [part, 40_000])));
  material.documents = [1, 2, 3, 4, 5].map(() => ({ ...material.documents[0], uuid: randomUUID() }));
  const calls = (maxBytes) => assembleContext(material, maxBytes).omitted.map(({ call }) => call);
  const toolsOf = (maxBytes) =>
    new Set(
      calls(maxBytes)
        .join()
        .match(/chorus_\w+/g),
    );

  expect(toolsOf(8000)).toEqual(new Set(["chorus_get_task_context", "chorus_get_document"]));
  for (const { uuid } of material.documents) expect(calls(8000).join()).toContain(uuid);
  expect(toolsOf(30_000)).toEqual(new Set(["chorus_get_task_context", "chorus_get_comments", "chorus_get_document"]));
});
