import type { ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { Scroller } from "../ui/page.tsx";
import type { FieldLook } from "./field-look.ts";
import { type Merged, mergeList, mergeText, type Versions } from "./merge.ts";
import { ListChange, TextChange } from "./their-change.tsx";
import { useWords } from "./words.ts";

interface Overtaken extends Versions {
  name: string;
  look: FieldLook<unknown>;
}

interface ConflictProps {
  overtaken: Overtaken[];
  /** Makes the value the person's edit of what the field holds now. */
  onSettle(name: string, merged: Merged): void;
}

function isMergeable({ mine, look }: Overtaken): boolean {
  return Array.isArray(mine) || Boolean(look.isProse);
}

/** What someone else has changed under an open form, and the ways to go on. With nothing overtaken, a merge left marks. */
export default function Conflict({ overtaken, onSettle }: ConflictProps): ReactNode {
  const t = useWords();
  const labels = { mine: t("conflict.mine"), theirs: t("conflict.theirs") };

  function merge(field: Overtaken): void {
    const isList = Array.isArray(field.mine);
    onSettle(
      field.name,
      isList ? mergeList(field as Versions<unknown[]>) : mergeText(field as Versions<string>, labels),
    );
  }

  /** The button goes with its field, and the keys must stay in the form. */
  function keepFocus({ currentTarget, target }: { currentTarget: HTMLElement; target: EventTarget }): void {
    if (!(target as Element).closest("button")) return;
    const frame = currentTarget.closest("form, main");
    frame?.querySelector<HTMLElement>("textarea, [role=textbox], input")?.focus({ preventScroll: true });
  }

  return (
    <Notice tone="amber" role="alert" onClick={keepFocus}>
      <p className="font-semibold">{t(overtaken.length > 0 ? "conflict.title" : "conflict.overlapTitle")}</p>
      <p>{t(overtaken.length > 0 ? "conflict.hint" : "conflict.overlapHint")}</p>
      {overtaken.map((field) => (
        <fieldset key={field.name} className="mt-3 mb-1 min-w-0">
          <legend className="mb-1 font-medium">{t("conflict.field", { label: field.look.label })}</legend>
          <Scroller className="max-h-48 whitespace-pre-wrap rounded-md border bg-surface px-2.5 py-1.5 text-fg">
            <TheirChange {...field} />
          </Scroller>
          <div className="mt-2 flex flex-wrap gap-2">
            {isMergeable(field) && (
              <Button size="sm" variant="primary" onClick={() => merge(field)}>
                {t("conflict.merge")}
              </Button>
            )}
            <Button size="sm" onClick={() => onSettle(field.name, { value: field.mine })}>
              {t("conflict.keepMine")}
            </Button>
            <Button size="sm" onClick={() => onSettle(field.name, { value: field.theirs })}>
              {t("conflict.takeTheirs")}
            </Button>
          </div>
        </fieldset>
      ))}
    </Notice>
  );
}

function TheirChange({ before, theirs, look: { describe } }: Overtaken): ReactNode {
  const t = useWords();
  if (!describe && typeof theirs === "string") return <TextChange before={String(before)} after={theirs} />;
  const plainly = (value: unknown): string =>
    typeof value === "boolean" ? t(value ? "conflict.on" : "conflict.off") : String(value);
  const wording = (value: unknown): string => (value === "" ? t("conflict.nothing") : (describe ?? plainly)(value));
  return <ListChange before={[before].flat()} after={[theirs].flat()} describe={wording} />;
}
