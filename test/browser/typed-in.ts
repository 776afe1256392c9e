import type { Locator } from "playwright-core";

/** The text in an editor, which is a textarea until Tiptap has arrived. A mention reads as its chip. */
export function typedIn(editor: Locator): Promise<string> {
  return editor.evaluate((field) =>
    field instanceof HTMLTextAreaElement ? field.value : [...field.children].map((line) => line.textContent).join("\n"),
  );
}
