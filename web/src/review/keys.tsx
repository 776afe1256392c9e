import type { ReactNode } from "react";
import { Dialog } from "../ui/dialog.tsx";
import { Kbd } from "../ui/keyboard.tsx";
import { useWords } from "./words.ts";

/** None is one of the Inbox's. The brackets need AltGr on many keyboards, so the comma and the full stop do the same. */
export const KEYS = {
  previousFile: ["[", ","],
  nextFile: ["]", "."],
  viewed: ["x"],
  fold: ["o"],
  comment: ["c"],
  fullWidth: ["z"],
  sideBySide: ["u"],
  tree: ["t"],
  since: ["i"],
  help: ["?"],
} as const;

/** What each key does in a viewer. Those that make no sense there are missing. */
export type Commands = Partial<Record<keyof typeof KEYS, (() => void) | false>>;

export function KeysDialog({ commands }: { commands: Commands }): ReactNode {
  const t = useWords();
  const rows = [
    [commands.nextFile, [KEYS.previousFile[0], KEYS.nextFile[0]], t("keys.files")],
    [commands.viewed, KEYS.viewed, t("keys.viewed")],
    [commands.fold, KEYS.fold, t("keys.fold")],
    [commands.comment, ["arrowup", "arrowdown"], t("keys.lines")],
    [commands.comment, KEYS.comment, t("keys.comment")],
    [commands.comment, ["escape"], t("keys.leaveComment")],
    [commands.fullWidth, KEYS.fullWidth, t("fullWidth")],
    [commands.sideBySide, KEYS.sideBySide, t("sideBySide")],
    [commands.tree, KEYS.tree, t("tree")],
    [commands.since, KEYS.since, t("since.mine")],
  ] as const;
  return (
    <Dialog title={t("keys.title")}>
      <ul className="flex flex-col gap-2">
        {rows.map(
          ([isOffered, keys, text]) =>
            isOffered && (
              <li key={text} className="flex items-start gap-3">
                <span className="mt-0.5 flex w-11 shrink-0 gap-1">
                  <span className="sr-only">{keys.join(", ")}</span>
                  {keys.map((key) => (
                    <Kbd key={key} keys={key} className="max-md:inline-flex" />
                  ))}
                </span>
                {text}
              </li>
            ),
        )}
      </ul>
    </Dialog>
  );
}
