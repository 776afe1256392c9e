import type { ElementContent, Root } from "hast";
import { splitAtKeys } from "../../../../src/markdown/keys-in-text.ts";
import type { Result } from "../../api/types.ts";

/** Links, code and mentions. */
const KEEPS_ITS_TEXT = /^(?:a|code|data)$/;

/** Its address is whole, so that it also works from an exported file. */
function linkTo(key: string): ElementContent {
  const properties = { href: `${location.origin}/${key}`, "data-key": key };
  return { type: "element", tagName: "a", properties, children: [{ type: "text", value: key }] };
}

/** A copy of the tree, in which each key with one of the company's prefixes is a link. */
export function withKeyLinks(root: Root, { prefixes }: Result<"listPrefixes">): Root {
  const known = new Set(prefixes.map(({ prefix }) => prefix));

  function linked(node: ElementContent): ElementContent[] {
    if (node.type === "text")
      return splitAtKeys(node.value, known).map(({ text, isKey }) => (isKey ? linkTo(text) : { ...node, value: text }));
    if (node.type !== "element" || KEEPS_ITS_TEXT.test(node.tagName)) return [node];
    return [{ ...node, children: node.children.flatMap(linked) }];
  }

  return { ...root, children: (root.children as ElementContent[]).flatMap(linked) };
}
