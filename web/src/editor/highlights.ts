import type { Node } from "@tiptap/pm/model";
import { type EditorState, Plugin } from "@tiptap/pm/state";
import { Decoration, DecorationSet } from "@tiptap/pm/view";

/** Each keystroke looks at every line, so a longer text stays plain. */
const MOST_LINES = 500;

const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})/;
const LINE_LOOKS: [RegExp, string][] = [
  [/^ {0,3}#{1,6}\s/, "font-semibold"],
  [/^\s*>/, "text-muted"],
  [/^\s*\|/, "font-mono text-[0.92em]"],
];
/** A mention in code tells nobody, so it does not look like one. */
const CODE_LINE = "-mx-1 bg-subtle px-1 font-mono text-[0.92em] [&_.mention]:bg-subtle [&_.mention]:text-fg";
const CODE_SPAN = "rounded bg-subtle font-mono text-[0.92em] text-fg in-[.font-mono]:text-[1em] [&.mention]:bg-subtle";
const CODE_OR_STRONG = /(`[^`]+`)|\*\*[^*]+\*\*/g;

/** Hints at the Markdown's meaning. They are only paint: a wrong guess changes no text. */
function highlight(doc: Node): DecorationSet {
  if (doc.childCount > MOST_LINES) return DecorationSet.empty;
  const found: Decoration[] = [];
  let openFence: string | undefined;

  doc.forEach((line, start) => {
    const text = line.textBetween(0, line.content.size, null, "@");
    const fence = FENCE.exec(text)?.[1];
    const isCode = Boolean(openFence ?? fence);
    if (!openFence) openFence = fence;
    else if (fence?.startsWith(openFence) && fence === text.trim()) openFence = undefined;

    const look = isCode ? CODE_LINE : LINE_LOOKS.find(([pattern]) => pattern.test(text))?.[1];
    if (look) found.push(Decoration.node(start, start + line.nodeSize, { class: look }, { isCode }));
    if (isCode) return;
    for (const { 0: span, 1: code, index } of text.matchAll(CODE_OR_STRONG)) {
      const from = start + 1 + index;
      found.push(
        Decoration.inline(
          from,
          from + span.length,
          { class: code ? CODE_SPAN : "font-semibold" },
          { isCode: Boolean(code) },
        ),
      );
    }
  });
  return DecorationSet.create(doc, found);
}

export const highlights: Plugin<DecorationSet> = new Plugin({
  state: {
    init: (_, { doc }) => highlight(doc),
    apply: (change, earlier) => (change.docChanged ? highlight(change.doc) : earlier),
  },
  props: { decorations: (state) => highlights.getState(state) },
});

export function isInCode(state: EditorState, position: number): boolean {
  const around = highlights.getState(state)?.find(position, position, ({ isCode }) => isCode) ?? [];
  return around.some(({ from, to }) => from < position && position < to);
}
