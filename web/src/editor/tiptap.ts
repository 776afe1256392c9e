import { QueryObserver } from "@tanstack/react-query";
import { Editor, Extension, type NodeViewRendererProps } from "@tiptap/core";
import { history, redo, undo } from "@tiptap/pm/history";
import { TextSelection } from "@tiptap/pm/state";
import type { EditorView, NodeView } from "@tiptap/pm/view";
import { queryClient } from "../api/cache.ts";
import { readOptions } from "../api/hooks.ts";
import { isComposing } from "../ui/keyboard.tsx";
import { highlights } from "./highlights.ts";
import { withPlainLineEnds } from "./line-ends.ts";
import { linesOf, Mention, positionOf, sliceOf, sourceOf, TEXT_NODES } from "./source.ts";

/** Shows the actor's present name, while the markup keeps the name that it was written with. */
function chip({ node }: NodeViewRendererProps): NodeView {
  const dom = document.createElement("span");
  dom.className = "mention";
  const actors = new QueryObserver(queryClient, readOptions("listActors", {}));
  function showName(): void {
    const actor = actors.getCurrentResult().data?.actors.find(({ uuid }) => uuid === node.attrs.uuid);
    dom.textContent = `@${actor?.name ?? node.attrs.name}`;
  }
  showName();
  return { dom, destroy: actors.subscribe(showName) };
}

const Writing = Extension.create({
  name: "writing",
  addProseMirrorPlugins: () => [history(), highlights],
  addKeyboardShortcuts: () => ({
    "Mod-z": ({ editor: { view } }) => undo(view.state, view.dispatch),
    "Mod-y": ({ editor: { view } }) => redo(view.state, view.dispatch),
    "Shift-Mod-z": ({ editor: { view } }) => redo(view.state, view.dispatch),
    "Shift-Enter": ({ editor }) => editor.commands.keyboardShortcut("Enter"),
    "Mod-Enter": ({ editor }) => {
      editor.view.dom.closest("form")?.requestSubmit();
      return true;
    },
  }),
});

export function insertSource(view: EditorView, source: string, from?: number, to?: number): void {
  const { tr, schema, doc } = view.state;
  if (from !== undefined) tr.setSelection(TextSelection.between(doc.resolve(from), doc.resolve(to ?? from)));
  view.dispatch(tr.replaceSelection(sliceOf(schema, withPlainLineEnds(source))).scrollIntoView());
}

/** Only the plain text of a paste is taken, since the HTML beside it has lost its Markdown and its indentation. */
function paste(view: EditorView, { clipboardData }: ClipboardEvent): boolean {
  const text = clipboardData?.getData("text/plain");
  if (text) insertSource(view, text);
  return Boolean(text);
}

/** Dictation and text expanders insert whole passages, whose lines the browser would turn into HTML of its own. */
function insertPassage(view: EditorView, event: InputEvent): boolean {
  const [range] = event.getTargetRanges();
  if (event.inputType !== "insertText" || !range || !event.data || !/[\r\n]|@\[/.test(event.data)) return false;
  event.preventDefault();
  const from = view.posAtDOM(range.startContainer, range.startOffset);
  insertSource(view, event.data, from, view.posAtDOM(range.endContainer, range.endOffset));
  return true;
}

export function createEditor(mount: HTMLElement): Editor {
  return new Editor({
    element: { mount },
    extensions: [...TEXT_NODES, Mention.extend({ addNodeView: () => chip }), Writing],
    enableCoreExtensions: { clipboardTextSerializer: false },
    editorProps: {
      clipboardTextSerializer: ({ content }) => sourceOf(content),
      clipboardTextParser: (text, _at, _plain, { state }) => sliceOf(state.schema, withPlainLineEnds(text)),
      handlePaste: paste,
      handleDOMEvents: {
        beforeinput: insertPassage,
        keydown: (_, event) => event.key === "Enter" && isComposing(event),
      },
    },
  });
}

/** Shows a text that came from outside. That is no edit, so it is neither reported nor undone. */
export function showSource({ view }: Editor, source: string): void {
  const { tr, doc, schema, selection } = view.state;
  if (source === sourceOf(doc.content)) return;
  tr.replaceWith(0, doc.content.size, linesOf(schema, source));
  tr.setSelection(TextSelection.near(tr.doc.resolve(Math.min(selection.head, tr.doc.content.size))));
  view.dispatch(tr.setMeta("addToHistory", false).setMeta("preventUpdate", true));
}

export function takeFocusFrom({ value, selectionStart, selectionEnd }: HTMLTextAreaElement, editor: Editor): void {
  editor.commands.setTextSelection({ from: positionOf(value, selectionStart), to: positionOf(value, selectionEnd) });
  editor.view.focus();
  editor.commands.scrollIntoView();
}
