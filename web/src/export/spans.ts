import type { Element, Nodes } from "hast";
import { t } from "i18next";
import { isSafeAddress } from "../shared/links.tsx";
import { lowlight } from "../shared/markdown/highlighted.tsx";
import { LONGEST_HIGHLIGHTED, textOf } from "../shared/markdown/parse.ts";
import { COLORS, TOKEN_COLORS } from "./look.ts";
import type { Marks, Span } from "./printable.ts";

const MARKS: Record<string, Marks> = {
  strong: { bold: true },
  em: { italic: true },
  del: { strike: true },
  sup: { raised: true },
  code: { mono: true, shaded: true },
};

const CONTROL_PICTURES = 0x2400;
const BREAK_IN_CHINESE = /(?<=[\p{scx=Han}\uff00-\uffef])\n(?=[\p{scx=Han}\uff00-\uffef])/gu;

/** XML admits no control characters, so each becomes its picture, such as ␛. */
export function visible(text: string): string {
  return text.toWellFormed().replace(/[^\P{Cc}\n\t]|[\ufffe\uffff]/gu, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(CONTROL_PICTURES + code) : "\ufffd";
  });
}

/** Word refuses a whole file over one malformed address. */
function linkTo(address: unknown): Marks {
  const href = String(address);
  return isSafeAddress(href) && URL.canParse(href) ? { href: new URL(href).href, color: COLORS.accent } : {};
}

/** `names` has the actors' present names, by uuid. */
export function spansOf(nodes: Nodes[], names: Map<string, string>, marks: Marks = {}): Span[] {
  const span = (text: string, more?: Marks): Span[] => [{ text: visible(text), ...more, ...marks }];

  function fromElement(node: Element): Span[] {
    const { tagName, properties, children } = node;
    if (tagName === "input" || "data-footnote-backref" in properties) return [];
    if (tagName === "br") return span("\n");
    if (tagName === "data") {
      return span(`@${names.get(String(properties.value)) ?? textOf(node)}`, { bold: true, color: COLORS.accent });
    }
    if (tagName === "img") {
      const link = linkTo(properties.src);
      return span(t("markdown.image", { ns: "shared", name: properties.alt || link.href || "" }), link);
    }
    return spansOf(children, names, { ...marks, ...(tagName === "a" ? linkTo(properties.href) : MARKS[tagName]) });
  }

  return nodes.flatMap((node, index) => {
    if (node.type === "element") return fromElement(node);
    if (node.type !== "text") return [];
    const isAfterBreak = (nodes[index - 1] as Element | undefined)?.tagName === "br";
    const text = isAfterBreak ? node.value.trimStart() : node.value;
    return span(text.replace(BREAK_IN_CHINESE, "").replace(/[\n\t]/g, " "));
  });
}

export function codeLines(source: string, language = ""): Span[][] {
  let line: Span[] = [];
  const lines = [line];

  function add(node: Nodes, color?: string): void {
    if (node.type === "text") {
      for (const [index, text] of visible(node.value).split("\n").entries()) {
        if (index > 0) {
          line = [];
          lines.push(line);
        }
        if (text) line.push({ text, mono: true, color });
      }
    } else if ("children" in node) {
      const [token] = node.type === "element" ? [node.properties.className].flat() : [];
      for (const child of node.children) add(child, TOKEN_COLORS.get(String(token)) ?? color);
    }
  }

  const isHighlighted = source.length <= LONGEST_HIGHLIGHTED && lowlight.registered(language);
  add(isHighlighted ? lowlight.highlight(language, source) : { type: "text", value: source });
  return lines;
}
