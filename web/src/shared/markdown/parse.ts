import type { ElementContent, Properties, Root } from "hast";
import { t } from "i18next";
import { markdownToHtml } from "../../../../src/markdown/to-html.ts";
import { BACK_LINK, FOOTNOTE_PREFIX, linkAnchors } from "./anchors.ts";

export const LONGEST_HIGHLIGHTED = 50_000;

/** All that Markdown itself can make. Raw HTML is never parsed, and this is the second line of defence. */
const TAGS =
  /^(?:a|blockquote|br|code|data|del|em|h[1-6]|hr|img|input|li|ol|p|pre|section|strong|sup|t(?:able|body|d|h|head|r)|ul)$/;
const ATTRIBUTES = new Set([BACK_LINK, ..."align alt aria-label checked class href id src start value".split(" ")]);
/** React admits no text between these elements' children. */
const HOLDS_NO_TEXT = /^(?:table|tbody|thead|tr)$/;

function propertiesOf({ attributes }: globalThis.Element): Properties {
  const allowed = [...attributes].filter(({ name }) => ATTRIBUTES.has(name));
  return Object.fromEntries(
    allowed.map(({ name, value }) => [name === "class" ? "className" : name, name === "checked" || value]),
  );
}

function childrenOf(parent: globalThis.Element): ElementContent[] {
  return [...parent.childNodes].flatMap((node): ElementContent[] => {
    if (node instanceof globalThis.Element && TAGS.test(node.localName))
      return [{ type: "element", tagName: node.localName, properties: propertiesOf(node), children: childrenOf(node) }];
    return HOLDS_NO_TEXT.test(parent.localName) ? [] : [{ type: "text", value: node.textContent ?? "" }];
  });
}

/** The tree that the page and the exports are both made from. */
export function parseMarkdown(source: string): Root {
  const html = markdownToHtml(source, {
    prefixId: FOOTNOTE_PREFIX,
    description: t("markdown.footnotes", { ns: "shared" }),
    backRefLabel: t("markdown.backToText", { ns: "shared" }),
  });
  // A parsed document is inert: it runs no script and loads no image.
  const root: Root = { type: "root", children: childrenOf(new DOMParser().parseFromString(html, "text/html").body) };
  linkAnchors(root);
  return root;
}
