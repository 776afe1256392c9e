export interface Line {
  text: string;
  /** Whether it belongs to a fenced or an indented code block, fences included. */
  isCode: boolean;
}

const FENCE = /^\s*(?:(?:[-*+]|\d{1,9}[.)])\s+)?(`{3,}|~{3,})(.*)$/s;
const LIST_ITEM = /^\s*(?:[-*+]|\d{1,9}[.)])\s/;
const INDENTED = /^(?: {4}| {0,3}\t)/;

/** Splits Markdown into lines, telling code from prose. It takes time linear in the text, whatever that holds. */
export function markdownLines(markdown: string): Line[] {
  let openFence: string | undefined;
  let inList = false;
  let inParagraph = false;

  return markdown.split(/\r\n|\r|\n/).map((text) => {
    const [, fence, info = ""] = FENCE.exec(text) ?? [];
    if (openFence) {
      if (fence?.startsWith(openFence) && !info.trim()) openFence = undefined;
      return { text, isCode: true };
    }
    if (!text.trim()) {
      inParagraph = false;
      return { text, isCode: false };
    }
    if (INDENTED.test(text) && !inParagraph && !inList) return { text, isCode: true };

    if (fence && !(fence.startsWith("`") && info.includes("`"))) openFence = fence;
    if (LIST_ITEM.test(text)) inList = true;
    else if (!inParagraph && !/^\s/.test(text)) inList = false;
    inParagraph = !openFence;
    return { text, isCode: openFence !== undefined };
  });
}
