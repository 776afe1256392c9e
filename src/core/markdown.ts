interface Line {
  text: string;
  /** Whether it belongs to a fenced or an indented code block, fences included. */
  isCode: boolean;
}

const FENCE = /^(\s*(?:(?:[-*+]|\d{1,9}[.)])\s+)?)(`{3,}|~{3,})(.*)$/s;
const LIST_ITEM = /^\s*(?:[-*+]|\d{1,9}[.)])\s/;
const INDENTED = /^(?: {4}| {0,3}\t)/;
export const HEADING = /^\uFEFF? {0,3}#{1,6}\s/;

interface Fence {
  /** What stands before it on its line. */
  lead: string;
  marks: string;
  info: string;
}

function fenceOn(text: string): Fence | undefined {
  const [, lead = "", marks, info = ""] = FENCE.exec(text) ?? [];
  return marks && !(marks.startsWith("`") && info.includes("`")) ? { lead, marks, info } : undefined;
}

/** A fence behind a list mark, as in a quoted diff, or indented as code, belongs to the block's content. */
function closes({ lead, marks, info }: Fence, opening: Fence): boolean {
  return marks.startsWith(opening.marks) && !`${lead}${info}`.trim() && lead.length < opening.lead.length + 4;
}

/** Splits Markdown into lines, telling code from prose. It takes time linear in the text, whatever that holds. */
export function markdownLines(markdown: string): Line[] {
  let opening: Fence | undefined;
  let inList = false;
  let inParagraph = false;

  return markdown.split(/\r\n|\r|\n/).map((text) => {
    const fence = fenceOn(text);
    if (opening) {
      if (fence && closes(fence, opening)) opening = undefined;
      return { text, isCode: true };
    }
    if (!text.trim()) {
      inParagraph = false;
      return { text, isCode: false };
    }
    if (INDENTED.test(text) && !inParagraph && !inList) return { text, isCode: true };

    opening = fence;
    const isHeading = HEADING.test(text);
    if (LIST_ITEM.test(text)) inList = true;
    else if ((!inParagraph || isHeading) && !/^\s/.test(text)) inList = false;
    inParagraph = !opening && !isHeading;
    return { text, isCode: opening !== undefined };
  });
}
