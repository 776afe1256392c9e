import fc from "fast-check";
import { expect } from "vitest";
import { ClientError } from "../../../src/client/errors.ts";
import { withoutMentionMarkup } from "../../../src/contract/mention-markup.ts";
import { openingOf, parseMentions } from "../../../src/core/mention-syntax.ts";
import { parseVerdict } from "../../../src/features/reviews/verdict-syntax.ts";
import { readFrontMatter, withDocumentUuid } from "../../../src/specs/front-matter.ts";
import { test } from "../../support/world.ts";
import { oddText, PATIENT, RUNS, SEED, textOfLength } from "./values.ts";

// What each parser makes of well-formed text is tested beside it. These give it the rest. Backups are in src/db/backup.

const runs = (count: number) => ({ seed: SEED, numRuns: count * RUNS });

/** A parser's own marks in any order, among odd text. */
function soupOf(...marks: string[]): fc.Arbitrary<string> {
  const piece = fc.oneof({ arbitrary: fc.constantFrom(...marks), weight: 8 }, oddText);
  return fc.array(piece, { maxLength: 25, size: "max" }).map((pieces) => pieces.join(""));
}

/** The same, with a run of a few marks that is long enough to stall a quadratic parser or overflow a recursive one. */
function floodOf(length: number, ...marks: string[]): fc.Arbitrary<string> {
  const unit = fc.string({ unit: fc.constantFrom(...marks), minLength: 1, maxLength: 3 });
  return fc
    .tuple(soupOf(...marks), unit, soupOf(...marks))
    .map(([before, run, after]) => before + run.repeat(length / run.length) + after);
}

function holdsFor(marks: string[], longest: number, check: (text: string) => void): void {
  fc.assert(fc.property(soupOf(...marks), check), runs(200));
  const flooded = fc.check(fc.property(floodOf(longest, ...marks), check), { ...runs(3), endOnFailure: true });
  const [text] = flooded.counterexample ?? [];
  expect(text && `${flooded.errorInstance}: ${JSON.stringify([text.slice(0, 300), text.slice(-300)])}`).toBeUndefined();
}

test(
  "in any text, the mentions are among those that a plain pattern finds, and their excerpts are short",
  PATIENT,
  () => {
    const uuids = Array.from({ length: 12 }, (_, n) => `abcdef00-0000-4000-8000-${String(n).padStart(12, "0")}`);
    const marks = [
      "@[",
      "@[",
      "@",
      "[",
      "]",
      "(",
      ")",
      "user:",
      " ",
      "\n",
      "😀",
      "`",
      ...uuids.map((uuid) => `](agent:${uuid})`),
    ];

    holdsFor(marks, 100_000, (text) => {
      const found = [...text.matchAll(/@\[(?:(?!@\[)[^\]])*\]\((?:user|agent):([\da-f-]{36})\)/g)];
      const mentions = parseMentions({}, `@[First](user:${uuids[0]})\n\n${text}`);
      const [first, ...others] = mentions;
      expect(first).toMatchObject({ type: "user", uuid: uuids[0] });
      expect(found.map(([, uuid]) => uuid)).toEqual(expect.arrayContaining(others.map(({ uuid }) => uuid)));
      for (const excerpt of [openingOf(text), ...mentions.map(({ excerpt }) => excerpt)])
        expect([...excerpt].length).toBeLessThanOrEqual(120);
      if (found.length === 0) expect(withoutMentionMarkup(text)).toBe(text);
    });
  },
);

test("no text hides a verdict that follows it outside code, or makes one when it is quoted", PATIENT, () => {
  const marks = [
    "VERDICT:",
    "verdict",
    "PASS",
    " with notes",
    "FAIL",
    " or ",
    "/",
    "*",
    "_",
    "- ",
    "1.",
    "[x]",
    "> ",
    "#",
  ];

  holdsFor([...marks, " ", "\t", "\n", "\r", "`", "~"], 100_000, (text) => {
    expect([null, "pass", "pass_with_notes", "fail"]).toContain(parseVerdict(text));
    expect(parseVerdict(text.replace(/^|(?<=[\r\n])/g, "> "))).toBeNull();
    expect(parseVerdict(`${text.replace(/[`~]/g, "'")}\n\nVERDICT: FAIL`)).toBe("fail");
  });
});

test("any front matter is refused in words, or takes a uuid and keeps its body", PATIENT, () => {
  const marks = [
    "---\n",
    "\n---\n",
    "\n",
    "\r\n",
    "\r",
    "\t",
    " ",
    "title",
    "documentUuid",
    ": ",
    "a: ",
    "- ",
    "? ",
    "# ",
  ];
  const yaml = [
    "[",
    "]",
    "{",
    "}",
    ",",
    '"',
    "'",
    "|",
    ">",
    "&a ",
    "*a",
    "<<: ",
    "!!set ",
    "!x ",
    "%YAML 1.1\n",
    "...\n",
  ];

  holdsFor([...marks, ...yaml], 20_000, (soup) => {
    for (const text of [soup, `---\n${soup}\n---\nText`, `---\ntitle: ${soup}\n---\nText`]) {
      let read: object;
      try {
        read = readFrontMatter(text, "prd.md");
      } catch (error) {
        if (error instanceof ClientError) continue;
        throw error;
      }
      const recorded = readFrontMatter(withDocumentUuid(text, "prd.md", "1"), "prd.md");
      expect(recorded, text).toEqual({ ...read, documentUuid: "1" });
    }
  });
});

test(
  "any query finds the text that it was taken from, or is refused for its number of words",
  PATIENT,
  async ({ world }) => {
    const words = soupOf(..."'\\:*&|!()<->%_ aZ9登ー\u3099ﬁ½ŉ㌖\ufdfa\u0301", "<->", "getUserId", "ＺＺ");
    const queries = fc.oneof({ arbitrary: words, weight: 4 }, textOfLength(490));

    const property = fc.asyncProperty(queries, async (text) => {
      const q = `needle ${[...withoutMentionMarkup(text).toWellFormed()].slice(0, 490).join("")}`;
      const { uuid: scopeUuid } = await world.lead.api.createProject({ name: "Haystack", description: q });
      const answer = await world.lead.api.search({ q, scope: "project", scopeUuid }).catch((error) => {
        expect(error.message).toContain("limit of 32 words");
      });
      if (answer)
        expect(answer.results).toMatchObject([{ uuid: scopeUuid, snippet: expect.stringMatching(/^needle/) }]);
    });
    await fc.assert(property, runs(10));
  },
);
