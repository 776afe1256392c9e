import type { ContentText } from "pdfmake/interfaces";
import type { Fonts } from "./fonts.ts";
import { COLORS } from "./look.ts";
import { bookmarkName, type Span } from "./printable.ts";

// pdfmake takes time quadratic in the length of a paragraph, and of a word that it has to break.
const LONGEST_PARAGRAPH = 6000;
const PIECE = /.{1,500}(?:\s|$)|.{1,500}/gsu;
const LONG_WORD = /(\S{60,})/u;

function inParts(spans: Span[]): Span[][] {
  let part: Span[] = [];
  let length = 0;
  const parts = [part];
  for (const span of spans) {
    for (const text of span.text.replaceAll("\t", "    ").match(PIECE) ?? []) {
      if (length > LONGEST_PARAGRAPH) {
        part = [];
        length = 0;
        parts.push(part);
      }
      part.push({ ...span, text });
      length += text.length;
    }
  }
  return parts;
}

async function inlines(span: Span, fonts: Fonts, fontSize: number): Promise<ContentText[]> {
  return (await fonts.runs(span)).flatMap(({ text: whole, face }) => {
    const isIdeographic = /chinese|korean/.test(face);
    // Those scripts have no italics, and mark emphasis with dots.
    const isDotted = span.italic && isIdeographic;
    const style: Omit<ContentText, "text"> = { font: face };
    if (span.color) style.color = span.color;
    if (span.href) style.link = span.href;
    if (span.goTo !== undefined) style.linkToDestination = bookmarkName(span.goTo);
    if (span.raised) style.sup = true;
    if (span.shaded) Object.assign(style, { background: COLORS.shade, fontSize: fontSize * 0.9 });
    if (span.strike) style.decoration = "lineThrough";
    else if (span.href || (span.goTo !== undefined && !span.raised) || isDotted) style.decoration = "underline";
    if (isDotted && !span.strike) style.decorationStyle = "dotted";
    if (isIdeographic) return { text: whole, ...style };
    return whole
      .split(LONG_WORD)
      .map((text, index): ContentText => (index % 2 ? { text, ...style, wordBreak: "break-all" } : { text, ...style }))
      .filter(({ text }) => text);
  });
}

/** One paragraph's text. It comes in several parts, to be stacked, if it runs over pages. */
export async function typeset(spans: Span[], fonts: Fonts, fontSize: number): Promise<ContentText[]> {
  const parts: ContentText[] = [];
  for (const part of inParts(spans)) {
    const text: ContentText[] = [];
    for (const span of part) text.push(...(await inlines(span, fonts, fontSize)));
    parts.push({ text: text.length > 0 ? text : " ", fontSize });
  }
  return parts;
}
