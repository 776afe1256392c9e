import type { Element, Nodes, Root } from "hast";

/**
 * A place that a link can lead to has its name in `data-anchor`. It is no id, so that neither another text on the
 * page nor an element of the app can have the same. A heading's name has no colon, and a footnote's starts with this.
 */
export const FOOTNOTE_PREFIX = "footnote:";

/** The attribute of the arrow that leads from a footnote back to the text. */
export const BACK_LINK = `data-${FOOTNOTE_PREFIX}backref`;

/** The name of a text's beginning. */
export const TOP = "";

export function textOf(node: Nodes | undefined): string {
  if (node?.type === "text") return node.value;
  return node && "children" in node ? node.children.map(textOf).join("") : "";
}

/** By GitHub's rule, which is the one that authors know. */
function slugOf(heading: string): string {
  return heading
    .trim()
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}\p{Pc} -]/gu, "")
    .replaceAll(" ", "-");
}

function decoded(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    return fragment;
  }
}

/** The anchor that the part after a `#` means. An author may also write a heading just as it reads. */
export function anchorFor(fragment: string, anchors: ReadonlySet<string>): string | undefined {
  const name = decoded(fragment);
  if (name === "") return TOP;
  return [name, slugOf(name)].find((one) => anchors.has(one)) ?? (name === "top" ? TOP : undefined);
}

export function elementsIn({ children }: Root | Element): Element[] {
  return children.flatMap((child) => (child.type === "element" ? [child, ...elementsIn(child)] : []));
}

/** Names the headings and footnotes, and gives each link to one that name as `data-target`. */
export function linkAnchors(root: Root): void {
  const elements = elementsIn(root);
  const anchors = new Set<string>();
  const repeats = new Map<string, number>();

  for (const element of elements) {
    const { id, ...properties } = element.properties;
    const stem = id ? decoded(String(id)) : /^h\d$/.test(element.tagName) && (slugOf(textOf(element)) || "section");
    if (!stem) continue;
    let name = stem;
    while (anchors.has(name)) {
      repeats.set(stem, (repeats.get(stem) ?? 0) + 1);
      name = `${stem}-${repeats.get(stem)}`;
    }
    anchors.add(name);
    element.properties = { ...properties, "data-anchor": name };
  }

  for (const { properties } of elements) {
    const href = String(properties.href);
    if (href.startsWith("#")) properties["data-target"] = anchorFor(href.slice(1), anchors);
  }
}
