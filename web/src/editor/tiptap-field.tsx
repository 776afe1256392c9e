import type { Editor } from "@tiptap/core";
import { closeHistory } from "@tiptap/pm/history";
import type { EditorState } from "@tiptap/pm/state";
import { type ReactNode, type RefObject, useEffectEvent, useId, useLayoutEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { Actor } from "../api/types.ts";
import { labelIdOf, TEXTAREA, useField } from "../ui/fields.tsx";
import { cn } from "../ui/style.ts";
import { isInCode } from "./highlights.ts";
import { mentionOf, typedName } from "./mention-markup.ts";
import { type Entity, Picker } from "./picker.tsx";
import { sourceOf } from "./source.ts";
import { createEditor, insertSource, showSource, takeFocusFrom } from "./tiptap.ts";

const PLACEHOLDER =
  "before:pointer-events-none before:float-left before:h-0 before:text-muted has-[>p:only-child>br:only-child]:before:content-[attr(aria-placeholder)]";
const LONGEST_TYPED_NAME = 130;

/** A mention that is being typed: where its @ stands, and what follows it. */
interface Typed {
  from: number;
  name: string;
}

function typedAtCaret(state: EditorState): Typed | undefined {
  const { empty, $head } = state.selection;
  if (isInCode(state, $head.pos)) return undefined;
  const end = $head.parentOffset;
  const name = empty && typedName($head.parent.textBetween(Math.max(0, end - LONGEST_TYPED_NAME), end, null, "\0"));
  return typeof name === "string" ? { from: $head.pos - name.length - 1, name } : undefined;
}

export interface FieldProps {
  entity?: Entity;
  name?: string;
  placeholder?: string;
  "aria-label"?: string;
  className?: string;
}

interface TiptapFieldProps extends FieldProps {
  text: string;
  onEdit(text: string): void;
  standIn: RefObject<HTMLTextAreaElement | null>;
  /** The stand-in may go. It stays until then so that a phone's keyboard does not close. */
  onReady(): void;
}

export function TiptapField({
  text,
  onEdit,
  standIn,
  onReady,
  entity,
  name,
  placeholder,
  className,
  ...labelled
}: TiptapFieldProps): ReactNode {
  const field = useField();
  const listId = useId();
  const element = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<Editor>();
  const [typed, setTyped] = useState<Typed>();
  const [activeId, setActiveId] = useState<string>();
  const dismissedAt = useRef<number>(undefined);

  const edited = useEffectEvent(({ state }: Editor) => {
    const next = typedAtCaret(state);
    if (next?.from !== dismissedAt.current) dismissedAt.current = undefined;
    // At once, so that the next key meets a form and a picker that know of this one.
    flushSync(() => {
      setTyped(dismissedAt.current === undefined ? next : undefined);
      onEdit(sourceOf(state.doc.content));
    });
  });

  const start = useEffectEvent((): Editor => {
    const made = createEditor(element.current as HTMLDivElement);
    showSource(made, text);
    if (standIn.current && standIn.current === document.activeElement) {
      takeFocusFrom(standIn.current, made);
      setTyped(typedAtCaret(made.state));
    }
    made.on("update", () => edited(made));
    made.on("blur", () => setTyped(undefined));
    // Only typing opens the picker, or a caret that passes an @ would lose its arrow keys to it.
    made.on("selectionUpdate", () => {
      const next = typedAtCaret(made.state);
      setTyped((open) => (open?.from === next?.from ? next : undefined));
    });
    setEditor(made);
    onReady();
    return made;
  });

  useLayoutEffect(() => {
    const made = start();
    return () => made.destroy();
  }, []);

  useLayoutEffect(() => {
    if (editor && !editor.isDestroyed) showSource(editor, text);
  }, [editor, text]);

  function pick({ view, state }: Editor, { from }: Typed, actor: Actor): void {
    const { pos, nodeAfter } = state.selection.$head;
    insertSource(view, `${mentionOf(actor)} `, from, nodeAfter?.text?.startsWith(" ") ? pos + 1 : pos);
    view.dispatch(closeHistory(view.state.tr));
  }

  return (
    <>
      {/* biome-ignore lint/a11y/useSemanticElements: a textarea cannot show chips. */}
      <div
        ref={element}
        role="textbox"
        data-field={name}
        tabIndex={0}
        aria-multiline
        aria-autocomplete="list"
        aria-placeholder={placeholder}
        aria-labelledby={field.id && labelIdOf(field.id)}
        aria-controls={activeId && listId}
        aria-activedescendant={activeId}
        {...field}
        {...labelled}
        className={cn(TEXTAREA, "overflow-y-auto", PLACEHOLDER, className)}
      />
      {editor && typed && (
        <Picker
          key={typed.from}
          id={listId}
          name={typed.name}
          entity={entity}
          view={editor.view}
          position={typed.from}
          onActive={setActiveId}
          onPick={(actor) => pick(editor, typed, actor)}
          onDismiss={() => {
            dismissedAt.current = typed.from;
            setTyped(undefined);
          }}
        />
      )}
    </>
  );
}
