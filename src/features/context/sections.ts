import { distinct } from "../../contract/collections.ts";
import { HEADING, markdownLines } from "../../core/markdown.ts";

interface Section {
  heading: string;
  /** With its heading line. */
  text: string;
}

const UNDERLINE = /^ {0,3}(?:={3,}|-{3,})\s*$/;
/** A longer section is cut at a blank line, so that a document with few headings can still be matched in parts. */
const SECTION_LENGTH = 2000;
const MAX_TERMS = 80;
/** Words match by their opening, which is as much stemming as ranking needs. */
const STEM_LENGTH = 6;
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]+/gu;
const FILLER = new Set(
  "the and for with that this from are was not all any can has have its into when then must should each".split(" "),
);

export function splitSections(markdown: string): Section[] {
  const lines = markdownLines(markdown);
  const sections: Section[] = [];
  let current: Section = { heading: "", text: "" };

  for (const [index, { text, isCode }] of lines.entries()) {
    const isUnderlined =
      text.trim() !== "" && UNDERLINE.test(lines[index + 1]?.text ?? "") && !lines[index - 1]?.text.trim();
    const isHeading = !isCode && (HEADING.test(text) || isUnderlined);
    if (isHeading || (!isCode && !text.trim() && current.text.length > SECTION_LENGTH)) {
      sections.push(current);
      current = { heading: isHeading ? text : current.heading, text: "" };
    }
    current.text += `${text}\n`;
  }
  return [...sections, current].map(({ heading, text }) => ({ heading, text: text.trim() })).filter(({ text }) => text);
}

function termsOf(text: string): string[] {
  const lower = text.toLowerCase();
  const pairs = (lower.match(UNSPACED) ?? []).flatMap((run) =>
    Array.from({ length: run.length - 1 }, (_, at) => run.slice(at, at + 2)),
  );
  const words = lower.replace(UNSPACED, " ").match(/[\p{L}\p{N}]{3,}/gu) ?? [];
  return distinct([...words.filter((word) => !FILLER.has(word)).map((word) => word.slice(0, STEM_LENGTH)), ...pairs]);
}

/**
 * The sections that are about a task, best first. A term counts for more the fewer sections hold it,
 * and for more again in the task's title or a section's heading.
 */
export function rankSections<S extends Section>(sections: readonly S[], title: string, body: string): S[] {
  const titleTerms = termsOf(title);
  const terms = distinct([...titleTerms, ...termsOf(body)]).slice(0, MAX_TERMS);
  const scored = sections.map((section) => ({
    section,
    heading: section.heading.toLowerCase(),
    text: section.text.toLowerCase(),
    score: 0,
  }));

  for (const term of terms) {
    const holders = scored.filter(({ heading, text }) => text.includes(term) || heading.includes(term));
    const weight = Math.log((scored.length + 1) / (holders.length + 0.5)) * (titleTerms.includes(term) ? 2 : 1);
    for (const holder of holders) holder.score += weight * (holder.heading.includes(term) ? 3 : 1);
  }

  scored.sort((a, b) => b.score - a.score);
  const threshold = (scored[0]?.score ?? 0) / 4;
  return scored.filter(({ score }) => score > threshold).map(({ section }) => section);
}
