import type { Element, Nodes } from "hast";
import { t } from "i18next";
import { isSafeAddress } from "../shared/links.tsx";
import { BACK_LINK, textOf } from "../shared/markdown/anchors.ts";
import { lowlight } from "../shared/markdown/highlighted.tsx";
import { LONGEST_HIGHLIGHTED } from "../shared/markdown/parse.ts";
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

export interface Lookups {
  /** The actors' present names, by uuid. */
  names: Map<string, string>;
  /** By the name of their anchor. */
  bookmarks: Map<string, number>;
}

function linkOf({ properties }: Element, { bookmarks }: Lookups): Marks {
  const target = properties["data-target"];
  const goTo = typeof target === "string" ? bookmarks.get(target) : undefined;
  return goTo === undefined ? linkTo(properties.href) : { goTo, color: COLORS.accent };
}

export function spansOf(nodes: Nodes[], lookups: Lookups, marks: Marks = {}): Span[] {
  const span = (text: string, more?: Marks): Span[] => [{ text: visible(text), ...more, ...marks }];

  function fromElement(node: Element): Span[] {
    const { tagName, properties, children } = node;
    if (tagName === "input" || BACK_LINK in properties) return [];
    if (tagName === "br") return span("\n");
    if (tagName === "data") {
      return span(`@${lookups.names.get(String(properties.value)) ?? textOf(node)}`, {
        bold: true,
        color: COLORS.accent,
      });
    }
    if (tagName === "img") {
      const link = linkTo(properties.src);
      return span(t("markdown.image", { ns: "shared", name: properties.alt || link.href || "" }), link);
    }
    return spansOf(children, lookups, { ...marks, ...(tagName === "a" ? linkOf(node, lookups) : MARKS[tagName]) });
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
