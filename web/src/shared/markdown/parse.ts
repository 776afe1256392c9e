import type { Element, ElementContent, Nodes, Properties, Root } from "hast";
import { t } from "i18next";
import { Lexer, Marked, type MarkedExtension } from "marked";
import footnotes from "marked-footnote";

export const LONGEST_HIGHLIGHTED = 50_000;

const MENTION = /^(?:user|agent):([0-9a-f-]{36})$/i;
const FRONT_MATTER = /^---[ \t]*\n([\s\S]*?)\n---[ \t]*(?:\n|$)/;

/** All that Markdown itself can make. Raw HTML is never parsed, and this is the second line of defence. */
const TAGS =
  /^(?:a|blockquote|br|code|del|em|h[1-6]|hr|img|input|li|ol|p|pre|section|strong|sup|t(?:able|body|d|h|head|r)|ul)$/;
const ATTRIBUTES = new Set("align alt aria-label checked class data-footnote-backref href id src start".split(" "));
/** React admits no text between these elements' children. */
const HOLDS_NO_TEXT = /^(?:table|tbody|thead|tr)$/;

/** A tag becomes one piece of text, so that an address inside it does not turn into a link. */
const HTML_AS_TEXT: MarkedExtension = {
  tokenizer: { html: () => undefined, tag: () => undefined },
  extensions: [
    {
      name: "tagAsText",
      level: "inline",
      tokenizer(source) {
        const [tag] = Lexer.rules.inline.gfm.tag.exec(source) ?? [];
        return tag ? { type: "text", raw: tag, text: tag } : undefined;
      },
    },
  ],
};

export function textOf(node: Nodes | undefined): string {
  if (node?.type === "text") return node.value;
  return node && "children" in node ? node.children.map(textOf).join("") : "";
}

function propertiesOf({ attributes }: globalThis.Element): Properties {
  const allowed = [...attributes].filter(({ name }) => ATTRIBUTES.has(name));
  return Object.fromEntries(
    allowed.map(({ name, value }) => [name === "class" ? "className" : name, name === "checked" || value]),
  );
}

/** `@[Name](user:<uuid>)` parses as an @ and a link. This joins the two into a `data` element. */
function asMention(link: Element, before: ElementContent | undefined): Element | undefined {
  const uuid = MENTION.exec(String(link.properties.href))?.[1];
  if (!uuid || before?.type !== "text" || !before.value.endsWith("@")) return undefined;
  before.value = before.value.slice(0, -1);
  return { ...link, tagName: "data", properties: { value: uuid.toLowerCase() } };
}

function childrenOf(parent: globalThis.Element): ElementContent[] {
  const children: ElementContent[] = [];
  for (const node of parent.childNodes) {
    if (node instanceof globalThis.Element && TAGS.test(node.localName)) {
      const element: Element = {
        type: "element",
        tagName: node.localName,
        properties: propertiesOf(node),
        children: childrenOf(node),
      };
      children.push(asMention(element, children.at(-1)) ?? element);
    } else if (!HOLDS_NO_TEXT.test(parent.localName)) children.push({ type: "text", value: node.textContent ?? "" });
  }
  return children;
}

/**
 * The tree that the page and the exports are both made from. Raw HTML stays the text that it is, and front matter
 * shows as code. `idPrefix` keeps the footnotes of several texts on one page apart.
 */
export function parseMarkdown(source: string, idPrefix?: string): Root {
  const marked = new Marked(
    HTML_AS_TEXT,
    footnotes({
      prefixId: idPrefix,
      description: t("markdown.footnotes", { ns: "shared" }),
      backRefLabel: t("markdown.backToText", { ns: "shared" }),
    }),
  );
  const text = source.replace(/\r\n?/g, "\n").replace(FRONT_MATTER, "~~~~~~yaml\n$1\n~~~~~~\n");
  // A parsed document is inert: it runs no script and loads no image.
  const { body } = new DOMParser().parseFromString(
    marked.parse(text.replaceAll("\0", "\uFFFD"), { async: false }),
    "text/html",
  );
  return { type: "root", children: childrenOf(body) };
}
