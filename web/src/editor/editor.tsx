import { type ReactNode, useEffect, useRef, useState } from "react";
import { Textarea } from "../ui/fields.tsx";
import { restoreLineEnds, withPlainLineEnds } from "./line-ends.ts";
import type { FieldProps } from "./tiptap-field.tsx";
import { useWords } from "./words.ts";

export interface EditorProps extends FieldProps {
  value: string;
  onChange(event: { target: { value: string } }): void;
  /** Loads at once, for a form that was opened in order to write. */
  eager?: boolean;
}

type Loaded = typeof import("./tiptap-field.tsx");

let loaded: Loaded | undefined;

/**
 * A Textarea for Markdown in which `@` mentions someone. Until a person is about to write and Tiptap has arrived,
 * it is a real textarea, which then hands over its text, focus and selection.
 */
export function Editor({ value, onChange, entity, eager, ...props }: EditorProps): ReactNode {
  const t = useWords();
  const field = { placeholder: t("placeholder"), ...props };
  const standIn = useRef<HTMLTextAreaElement>(null);
  const [tiptap, setTiptap] = useState(loaded);
  const [isReplaced, setReplaced] = useState(Boolean(loaded));
  const [compositions, setCompositions] = useState(0);
  const [isWanted, setWanted] = useState(false);
  const shouldLoad = eager || isWanted || value !== "";

  useEffect(() => {
    if (!shouldLoad) return;
    import("./tiptap-field.tsx").then(
      (module) => {
        loaded = module;
        setTiptap(module);
      },
      // The textarea goes on working.
      () => {},
    );
  }, [shouldLoad]);

  const text = withPlainLineEnds(value);
  const report = (edited: string): void => onChange({ target: { value: restoreLineEnds(value, edited) } });

  return (
    <>
      {!isReplaced && (
        <Textarea
          {...field}
          ref={standIn}
          value={text}
          onChange={(event) => report(event.target.value)}
          onFocus={() => setWanted(true)}
          onCompositionStart={() => setCompositions((count) => count + 1)}
          // Some browsers deliver the composed text just after this event.
          onCompositionEnd={() => setTimeout(() => setCompositions((count) => count - 1))}
        />
      )}
      {tiptap && compositions <= 0 && (
        <tiptap.TiptapField
          {...field}
          entity={entity}
          text={text}
          onEdit={report}
          standIn={standIn}
          onReady={() => setReplaced(true)}
        />
      )}
    </>
  );
}
