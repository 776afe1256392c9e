import type { Element, Nodes, Root } from "hast";
import { t } from "i18next";
import { call } from "../api/client.ts";
import { elementsIn, TOP, textOf } from "../shared/markdown/anchors.ts";
import { withKeyLinks } from "../shared/markdown/key-links.ts";
import { parseMarkdown } from "../shared/markdown/parse.ts";
import { paintDiagram } from "./diagram.ts";
import type { Exportable } from "./front-matter.ts";
import {
  type Block,
  type Column,
  type Item,
  type Printable,
  plainText,
  type Span,
  TITLE_BOOKMARK,
} from "./printable.ts";
import { codeLines, type Lookups, spansOf, visible } from "./spans.ts";
import { fitTable } from "./tables.ts";

/** Lists and quotations nest no deeper on paper. Word has nine levels. */
const DEEPEST = 8;
const BLOCK = /^(?:p|h[1-6]|pre|blockquote|ul|ol|table|hr|section)$/;

function elements({ children }: Root | Element): Element[] {
  return children.flatMap((child) => (child.type === "element" ? [child] : []));
}

function trimmed(spans: Span[]): Span[] {
  const isInked = ({ text }: Span): boolean => text.trim() !== "";
  const inked = spans.slice(Math.max(0, spans.findIndex(isInked)), spans.findLastIndex(isInked) + 1);
  if (inked[0]) inked[0].text = inked[0].text.trimStart();
  return inked;
}

/** Turns the tree that the page shows into blocks. */
class Reader {
  brokenDiagrams = 0;
  readonly #lookups: Lookups;

  constructor(lookups: Lookups) {
    this.#lookups = lookups;
  }

  /** Text outside any block, as in a tight list, makes a paragraph. */
  async blocks({ children }: Root | Element, depth = 0): Promise<Block[]> {
    const blocks: Block[][] = [];
    let loose: Nodes[] = [];
    for (const node of children) {
      if (node.type === "element" && BLOCK.test(node.tagName)) {
        blocks.push(this.#paragraph(loose), await this.#block(node, depth));
        loose = [];
      } else loose.push(node);
    }
    return [...blocks.flat(), ...this.#paragraph(loose)];
  }

  #paragraph(nodes: Nodes[]): Block[] {
    const spans = trimmed(spansOf(nodes, this.#lookups));
    return spans.length > 0 ? [{ kind: "paragraph", spans }] : [];
  }

  async #block(node: Element, depth: number): Promise<Block[]> {
    switch (node.tagName) {
      case "p":
        return this.#paragraph(node.children);
      case "hr":
        return [{ kind: "rule" }];
      case "pre":
        return [await this.#code(node.children[0] as Element)];
      case "table":
        return this.#table(node);
      case "section":
        return this.blocks(node, depth);
      case "ul":
      case "ol":
        return this.#list(node, depth);
      case "blockquote": {
        const blocks = await this.blocks(node, depth + 1);
        return depth < DEEPEST && blocks.length > 0 ? [{ kind: "quote", blocks }] : blocks;
      }
      default: {
        const spans = spansOf(node.children, this.#lookups);
        return [{ kind: "heading", level: Number(node.tagName[1]), spans, bookmark: this.#bookmarkOf(node) as number }];
      }
    }
  }

  #bookmarkOf({ properties }: Element): number | undefined {
    const anchor = properties["data-anchor"];
    return typeof anchor === "string" ? this.#lookups.bookmarks.get(anchor) : undefined;
  }

  /** A footnote is an item whose first paragraph has its bookmark. */
  async #item(item: Element, depth: number): Promise<Block[]> {
    const blocks = await this.blocks(item, depth);
    const bookmark = this.#bookmarkOf(item);
    if (bookmark === undefined) return blocks;
    const [first, ...rest] = blocks;
    return first?.kind === "paragraph"
      ? [{ ...first, bookmark }, ...rest]
      : [{ kind: "paragraph", spans: [], bookmark }, ...blocks];
  }

  async #code(code: Element): Promise<Block> {
    const source = textOf(code).replace(/\n$/, "");
    const language = /language-(\S+)/.exec(String(code.properties.className))?.[1]?.toLowerCase();
    if (language === "mermaid") {
      const diagram = await paintDiagram(source).catch(() => undefined);
      if (diagram) return diagram;
      this.brokenDiagrams++;
    }
    return { kind: "code", lines: codeLines(source, language) };
  }

  #table(table: Element): Block[] {
    const rows = elements(table).flatMap(elements).map(elements);
    return fitTable(
      rows.map((row, index) => row.map((cell) => spansOf(cell.children, this.#lookups, index ? {} : { bold: true }))),
      (rows[0] ?? []).map(({ properties }) => (properties.align ?? "left") as Column["align"]),
    );
  }

  async #list(list: Element, depth: number): Promise<Block[]> {
    const items: Item[] = [];
    for (const item of elements(list)) {
      const [first] = elements(item);
      const box = first?.tagName === "p" ? elements(first)[0] : first;
      const checked = box?.tagName === "input" ? Boolean(box.properties.checked) : undefined;
      items.push({ checked, blocks: await this.#item(item, depth + 1) });
    }
    if (depth >= DEEPEST) return items.flatMap(({ blocks }) => blocks);
    return [{ kind: "list", start: list.tagName === "ol" ? Number(list.properties.start ?? 1) : undefined, items }];
  }
}

function subtitle({ type, version, updatedAt }: Exportable): string {
  return [
    t(`documentType.${type}`, { ns: "shared" }),
    version ? t("version", { ns: "export", version }) : t("draft", { ns: "export" }),
    updatedAt && new Date(updatedAt).toLocaleDateString(document.documentElement.lang, { dateStyle: "long" }),
  ]
    .filter(Boolean)
    .join(" · ");
}

/** One for each heading and footnote. A footnote's mark in the text has none, since no file links back to it. */
function bookmarksOf(root: Root): Map<string, number> {
  const anchors = elementsIn(root).flatMap(({ tagName, properties }) =>
    tagName !== "a" && "data-anchor" in properties ? [String(properties["data-anchor"])] : [],
  );
  return new Map([TOP, ...anchors].map((anchor, index) => [anchor, TITLE_BOOKMARK + index]));
}

export async function prepare(source: Exportable): Promise<{ printable: Printable; brokenDiagrams: number }> {
  const [{ actors }, prefixes] = await Promise.all([call("listActors", {}), call("listPrefixes", {})]);
  const root = withKeyLinks(parseMarkdown(source.content), prefixes);
  const title = visible(source.title);
  const lookups = { names: new Map(actors.map(({ uuid, name }) => [uuid, name])), bookmarks: bookmarksOf(root) };

  // A first heading that repeats the title is left out, and links to it lead to the title.
  const [first] = elements(root);
  if (first && /^h\d$/.test(first.tagName) && plainText(spansOf(first.children, lookups)) === title) {
    root.children.splice(root.children.indexOf(first), 1);
    lookups.bookmarks.set(String(first.properties["data-anchor"]), TITLE_BOOKMARK);
  }

  const reader = new Reader(lookups);
  const blocks = await reader.blocks(root);
  return { printable: { title, subtitle: subtitle(source), blocks }, brokenDiagrams: reader.brokenDiagrams };
}
