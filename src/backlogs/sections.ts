import type { BacklogCriterion } from "./backlog.ts";
import { headingOf, isBlank, isTick, type Line, linesOf, listItemOf, paragraphs, textOf } from "./markdown-lines.ts";
import { dictionary } from "./words.ts";

const meaningOf = dictionary({
  criteria: `acceptance criteria, acceptance criterion, acceptance, AC, success criteria, definition of done, done when,
    Akzeptanzkriterien, Abnahmekriterien, critères d'acceptation, criterios de aceptación, critérios de aceitação,
    critérios de aceite, criteri di accettazione, acceptatiecriteria, kryteria akceptacji, критерии приемки,
    受け入れ基準, 受け入れ条件, 受入基準, 受入条件, 完了条件, 验收标准, 验收条件, 驗收標準, 인수 조건, 완료 조건`,
});

/** The line says "Acceptance criteria" and no more: as a heading, in bold or before a colon. */
export function announcesCriteria({ text, isLiteral }: Line): boolean {
  if (isLiteral || text.length > 80 || listItemOf({ text })?.mark !== undefined) return false;
  return meaningOf(text.replace(/\(.*\)|^[#\s]*\d+\./g, "")) !== undefined;
}

/** Each item of a list is a criterion, and so is each checkbox within one. `rest` is the lines that belong to none. */
function listedIn(lines: Line[]): { criteria: BacklogCriterion[]; rest: Line[] } {
  const items: { first: string; ticked: boolean; indent: number; more: Line[] }[] = [];
  const rest: Line[] = [];
  let open: (typeof items)[number] | undefined;
  for (const line of lines) {
    const item = line.isLiteral ? undefined : listItemOf(line);
    const isInside = open && (isBlank(line) || line.indent > open.indent);
    if (item && (!isInside || item.mark !== undefined)) {
      open = { first: item.text.trim(), ticked: isTick(item.mark), indent: line.indent, more: [] };
      items.push(open);
    } else if (isInside) open?.more.push(line);
    else {
      if (open && rest.length > 0) rest.push({ ...line, text: "" });
      open = undefined;
      rest.push(line);
    }
  }
  const criteria = items.map(({ first, ticked, more }) => ({
    description: `${first}\n${textOf(more)}`.trim(),
    ...(ticked && { ticked }),
  }));
  return { criteria: criteria.filter(({ description }) => description), rest };
}

/** For a field that holds only criteria: one for each item if it is a list, and otherwise its whole text as one. */
export function criteriaIn(text: string): BacklogCriterion[] {
  const { criteria, rest } = listedIn(linesOf(text));
  return rest.every((line) => isBlank(line) || announcesCriteria(line)) ? criteria : [{ description: text.trim() }];
}

/** A heading's section runs to the next heading of its rank. A label has only the list that follows it. */
function endOfSection(lines: Line[], start: number, label: Line): number {
  const level = headingOf(label)?.level;
  const isLabelInList = listItemOf(label) !== undefined;
  const belongs = (line: Line): boolean => {
    if (level) return (headingOf(line)?.level ?? 7) > level;
    return isBlank(line) || line.indent > label.indent || (!isLabelInList && listItemOf(line) !== undefined);
  };
  let end = start;
  for (let line = lines[end]; line && belongs(line); line = lines[end]) end++;
  return end;
}

/** Takes the lists under "Acceptance criteria" and its like out of a text. Any prose beside them stays in it. */
export function splitCriteria(markdown: string): { description: string; criteria: BacklogCriterion[] } {
  const lines = linesOf(markdown);
  const found: BacklogCriterion[][] = [];
  const parts: string[] = [];
  let keptFrom = 0;
  let readTo = 0;
  for (const [index, label] of lines.entries()) {
    if (index < readTo || !announcesCriteria(label)) continue;
    readTo = endOfSection(lines, index + 1, label);
    const { criteria, rest } = listedIn(lines.slice(index + 1, readTo));
    if (criteria.length === 0 && !rest.every(isBlank)) continue;
    found.push(criteria);
    parts.push(textOf(lines.slice(keptFrom, index)), rest.every(isBlank) ? "" : textOf([label, ...rest]));
    keptFrom = readTo;
  }
  return { description: paragraphs(...parts, textOf(lines.slice(keptFrom))), criteria: found.flat() };
}
