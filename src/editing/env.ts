import { linesAtEnd, removal, replacement, type Span, spliced } from "./splices.ts";

/** Values need no quotes. Undefined removes a variable, and `unlessSet` leaves the user's own value. */
export type Variables = Record<string, string | undefined | { unlessSet: string }>;

const HEAD = /(?<head>(?:export[ \t]+)?(?<name>[\w.-]+|'[\w.-]+')[ \t]*=(?:[ \t]+(?=[^\s#]))?)/;
const QUOTED = /(?<quote>["'`])(?:\\[\s\S]|(?!\k<quote>)[^\\])*\k<quote>(?=[ \t]*(?:[#\r\n]|$))/;
const BARE = /(?:\S+(?:[ \t]+[^\s#]\S*)*)?/;
/** Every variable is matched, because what looks like one of ours may be a line of another's quoted value. */
const ASSIGNMENT = new RegExp(`(?<=(?:^|[\\r\\n])[ \\t]*)${HEAD.source}(?:${QUOTED.source}|${BARE.source})`, "g");

interface Assignment extends Span {
  /** Inside its quotes, if it has any. */
  value: Span;
}

function assignmentsOf(text: string, wanted: string): Assignment[] {
  return [...text.matchAll(ASSIGNMENT)].flatMap((match) => {
    const { head = "", name = "", quote = "" } = match.groups ?? {};
    const [start, end] = [match.index, match.index + match[0].length];
    const value = { start: start + head.length + quote.length, end: end - quote.length };
    return name.replaceAll("'", "") === wanted ? [{ start, end, value }] : [];
  });
}

/** Keeps the other lines, and on ours the `export`, the spaces, the quotes and a comment. */
export function editEnv(saved: string, variables: Variables): string {
  return Object.entries(variables).reduce((text, [name, wanted]) => {
    const found = assignmentsOf(text, name);
    const value = typeof wanted === "object" ? wanted.unlessSet : wanted;
    if (value === undefined) return found.reduceRight((left, each) => spliced(left, [removal(left, each)]), text);
    if (found.length === 0) return spliced(text, [linesAtEnd(text, `${name}=${value}`)]);
    if (typeof wanted === "object") return text;
    return spliced(
      text,
      found.map((each) => replacement(each.value, value)),
    );
  }, saved);
}
