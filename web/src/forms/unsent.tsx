import { useRouter } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { CopyButton } from "../ui/copy-button.tsx";
import { Dialog, FormDialog, useCloseDialog } from "../ui/dialog.tsx";
import { originOf } from "../ui/drafts.ts";
import { useDiscard } from "../ui/form.tsx";
import { Scroller } from "../ui/page.tsx";
import { useDraft, useDraftNames } from "../ui/stored-state.ts";
import { Time } from "../ui/time.tsx";
import { typedTextOf } from "./draft-text.ts";
import { useWords } from "./words.ts";

/** Every draft of the person, so that none is out of reach when its form is gone. */
export function UnsentDialog(): ReactNode {
  const t = useWords();
  const writtenAt = (name: string): string => originOf(name)?.writtenAt ?? "";
  const names = useDraftNames().toSorted((one, other) => writtenAt(other).localeCompare(writtenAt(one)));
  return (
    <Dialog wide title={t("ui:draft.unsent")} description={t("unsent.hint")}>
      {names.length === 0 ? <p className="text-muted">{t("unsent.empty")}</p> : <DraftList names={names} hasLinks />}
    </Dialog>
  );
}

/** Signing out discards every draft, so the person sees them first. */
export function SignOutDialog({ onSignOut }: { onSignOut(): Promise<void> }): ReactNode {
  const t = useWords();
  const names = useDraftNames();
  return (
    <FormDialog
      wide
      danger
      title={t("signOut.title")}
      description={t("signOut.hint")}
      action={t("signOut.action")}
      onSubmit={onSignOut}
    >
      {names.length > 0 && <DraftList names={names} hasLinks />}
    </FormDialog>
  );
}

/** In place of a record that was deleted while the person wrote about it. */
export function OrphanedDrafts({ names }: { names: string[] }): ReactNode {
  const t = useWords();
  return (
    <section aria-label={t("ui:draft.unsent")} className="mx-auto w-full max-w-2xl px-4 pb-6">
      <p className="mb-2 font-medium">{t("unsent.orphaned")}</p>
      <DraftList names={names} />
    </section>
  );
}

function DraftList({ names, hasLinks }: { names: string[]; hasLinks?: boolean }): ReactNode {
  return (
    <ul className="divide-y rounded-lg border">
      {names.map((name) => (
        <DraftItem key={name} name={name} hasLink={hasLinks} />
      ))}
    </ul>
  );
}

function DraftItem({ name, hasLink }: { name: string; hasLink?: boolean }): ReactNode {
  const t = useWords();
  const { history } = useRouter();
  const closeDialog = useCloseDialog();
  const [draft, set, clear] = useDraft<unknown>(name, null);
  const text = typedTextOf(draft);
  const origin = originOf(name);
  const discard = useDiscard({
    isEdited: true,
    reset() {
      clear();
      return () => set(draft);
    },
  });

  function open(page: string): void {
    closeDialog();
    history.push(page);
  }

  return (
    <li className="flex flex-col gap-2 px-3 py-2.5">
      <Scroller className="max-h-40 whitespace-pre-wrap">
        {text || <span className="text-muted">{t("unsent.choicesOnly")}</span>}
      </Scroller>
      <div className="flex flex-wrap items-center justify-end gap-2">
        {origin && <Time value={origin.writtenAt} className="mr-auto text-muted text-xs" />}
        {hasLink && origin && (
          <Button size="sm" onClick={() => open(origin.page)}>
            {t("unsent.open")}
          </Button>
        )}
        {text && <CopyButton text={text} />}
        <Button size="sm" variant="ghost" onClick={discard}>
          {t("unsent.discard")}
        </Button>
      </div>
    </li>
  );
}
