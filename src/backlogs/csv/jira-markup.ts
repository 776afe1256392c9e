import { codeSpan, fenced } from "../../contract/text.ts";

/** Jira's wiki markup as Markdown. What Markdown has no form for, such as underlining, stays as it was typed. */

const CODE_BLOCK = /\{(code|noformat)(?::([^}\n]{0,200}))?\}(.*?)(?:\{\1\}|$)/gs;
const ONLY_JIRA = /^h[1-6]\. |\{(?:code|noformat|quote|panel|color)\b|\{\{|\|https?:|^\|\|/m;
const ONLY_MARKDOWN = /^```|\]\(https?:|\*\*[^\s*][^*\n]{0,200}\*\*|^- \[[ x]\] |(?:^|\n\n)#{2,6} /;

const INLINE = new RegExp(
  [
    /(?<lineBreak>\\\\(?=\s|$))/,
    /(?<kept>\\[^\w\s]|`[^`]{1,500}`|https?:\/\/[^\s|\]]+)/,
    /\{\{(?<code>.{1,500}?)\}\}(?!\})/,
    /\[~(?:accountid:)?(?<person>[^\]]{1,200})\]/,
    /\[(?:(?<label>[^[\]|]{0,500})\|)?(?<address>(?:https?|ftp|mailto):[^\]|\s]{1,2000})(?:\|[^\]]{0,200})?\]/,
    /(?:!|\[\^)(?<file>[^\s!|\]][^!|\]]{0,300}\.\w{2,4})(?:\|[^!]{0,300})?[!\]]/,
    /(?:\{\*\}|(?<![A-Za-z\d*])\*)(?<bold>[^\s*./](?:[^*]{0,1000}?[^\s*/])??)(?:\{\*\}|\*(?![A-Za-z\d*]))/,
    /(?<=^|\s)-(?<struck>[^\s-](?:[^-]{0,500}[^\s-])?)-(?=$|[\s.,;:!?])/,
    // Markdown would take these for emphasis, a link's definition or a footnote, and not show them.
    /(?<plain>\*|_(?=_)|(?<=_)_|(?<!~)~(?=[^\s~]{1,100}~(?!~))|^\[(?=[^\]]{0,200}\]:))/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

function inline(text: string, lineBreak = "  \n"): string {
  return text.replace(INLINE, (whole, ...rest) => {
    const found: Record<string, string | undefined> = rest.at(-1);
    if (found.lineBreak) return lineBreak;
    if (found.code) return codeSpan(found.code.replace(/^\{\}|\{\}$|\\(?=[-*_{}[\]|!+^~?])/g, ""));
    if (found.person) return `@${found.person}`;
    if (found.address) {
      const { label, address } = found;
      return label && label !== address ? `[${inline(label)}](<${address}>)` : `<${address}>`;
    }
    if (found.file) return /^https?:/.test(found.file) ? `<${found.file}>` : `(attachment: ${codeSpan(found.file)})`;
    if (found.bold) return `**${inline(found.bold)}**`;
    if (found.struck) return `~~${inline(found.struck)}~~`;
    return found.plain ? `\\${whole}` : whole;
  });
}

/** Markdown drops the cells of a row that is wider than the first, so all rows are made as wide as the widest. */
function table(lines: string[]): string {
  const rows = lines.map((line) =>
    (line.match(/(?:\[[^\]]{0,2500}\]|![^!\s][^!]{0,600}!|\\\||[^|])+/g) ?? []).map((cell) =>
      inline(cell.trim(), "<br>").replace(/\\?\|/g, "\\|"),
    ),
  );
  const width = rows.reduce((most, row) => Math.max(most, row.length), 1);
  const header = lines[0]?.startsWith("||") ? (rows.shift() ?? []) : [];
  const written = (cells: string[], blank = "") =>
    `| ${Array.from({ length: width }, (_, index) => cells[index] ?? blank).join(" | ")} |`;
  return [written(header), written([], "---"), ...rows.map((row) => written(row))].join("\n");
}

const LIST_ITEM = /^([*#]+|-) +(.*)/s;

function list(lines: string[]): string {
  const indents: string[] = [];
  const items = lines.map((line) => {
    const [, marks, text = ""] = LIST_ITEM.exec(line) ?? [];
    if (!marks) return `  \n${indents.join("")}${inline(line)}`;
    // An item more than one level below the one before it would be read as code.
    indents.length = Math.min(indents.length, marks.length - 1);
    const marker = marks.endsWith("#") ? "1. " : "- ";
    const item = `\n${indents.join("")}${marker}${inline(text)}`;
    indents.push(" ".repeat(marker.length));
    return item;
  });
  return items.join("").slice(1);
}

function paragraph(lines: string[]): string {
  return lines.map((line) => inline(line).trimEnd()).join("  \n");
}

function singleLine(line: string): string | undefined {
  const [, level, text = ""] = /^(?:h([1-6])|bq)\.\s+(.*)/s.exec(line) ?? [];
  if (text) return `${level ? "#".repeat(Number(level)) : ">"} ${inline(text)}`;
  return /^(?:-{3,}|={3,})$/.test(line) ? "---" : undefined;
}

function prose(text: string): string[] {
  const blocks: { write: (lines: string[]) => string; lines: string[] }[] = [];
  let open: (typeof blocks)[number] | undefined;
  for (const line of text.split("\n").map((each) => each.trim())) {
    const whole = singleLine(line);
    if (whole) blocks.push({ write: () => whole, lines: [] });
    if (whole || !line) {
      open = undefined;
      continue;
    }
    const write = /^\|.*\|$/.test(line) ? table : LIST_ITEM.test(line) || open?.write === list ? list : paragraph;
    if (open?.write !== write) {
      open = { write, lines: [] };
      blocks.push(open);
    }
    open.lines.push(line);
  }
  return blocks.map(({ write, lines }) => write(lines));
}

function codeBlock(parameters: string, code: string): string[] {
  const language = /(?:^|\||language=)([\w+#-]+)(?:\||$)/.exec(parameters)?.[1] ?? "";
  const title = /title=([^|]+)/.exec(parameters)?.[1];
  return [...(title ? [inline(title)] : []), fenced(code.replace(/^ *\n/, "").trimEnd(), language)];
}

export function jiraToMarkdown(markup: string): string {
  // A file that was written to be imported into Jira often holds Markdown already.
  if (ONLY_MARKDOWN.test(markup) && !ONLY_JIRA.test(markup)) return markup;
  const blocks: string[] = [];
  let isQuoted = false;
  const add = (found: string[]) => {
    for (const block of found) blocks.push(isQuoted ? block.replace(/^/gm, "> ") : block);
  };
  const addProse = (text: string) => {
    const withoutBoxes = text
      .replace(/\{color(?::[^}\n]{0,50})?\}/g, "")
      .replace(/\{panel(?::([^}\n]{0,500}))?\}/g, (_, parameters = "") => {
        const title = /title=([^|]+)/.exec(parameters)?.[1];
        return title ? `\nh4. ${title}\n` : "\n\n";
      });
    for (const [index, part] of withoutBoxes.split("{quote}").entries()) {
      if (index > 0) isQuoted = !isQuoted;
      add(prose(part));
    }
  };
  let position = 0;
  for (const { 0: whole, 2: parameters = "", 3: code = "", index } of markup.matchAll(CODE_BLOCK)) {
    addProse(markup.slice(position, index));
    add(codeBlock(parameters, code));
    position = index + whole.length;
  }
  addProse(markup.slice(position));
  return blocks.join("\n\n");
}
