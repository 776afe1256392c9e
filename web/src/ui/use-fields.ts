import { useState } from "react";
import { pick } from "../../../src/contract/collections.ts";
import { changeDraft, useDraft } from "./stored-state.ts";

/** What a form keeps until it is sent. */
export interface Sheet<Values> {
  edits: Partial<Values>;
  /** What each edited field held when the person began to change it. */
  before: Partial<Values>;
  /** The fields into which a merge has put both versions of a passage. */
  overlaps?: string[];
}

/** The part of a form's state that `Form` looks after. */
export interface FormDraft {
  isEdited: boolean;
  /** Whether the form opened with edits from an earlier visit. */
  isRestored: boolean;
  /** Returns the way to undo it. */
  reset(): () => void;
  /** Forgets the edits of this render, once they are saved. What was typed since then stays. */
  dropSent(): void;
}

export interface Fields<Values> extends FormDraft, Sheet<Values> {
  values: Values;
  set(change: Partial<Values>): void;
  changeSheet(change: (sheet: Sheet<Values>) => Sheet<Values>): void;
  /** The props of an Input, Textarea or Select for a field that holds text. */
  bind<Name extends keyof Values & string>(
    name: Name,
  ): { name: Name; value: Values[Name]; onChange(event: { target: { value: string } }): void };
}

const BLANK = { edits: {}, before: {} };

function isIdentical(one: unknown, other: unknown): boolean {
  return one === other || (typeof one === "object" && JSON.stringify(one) === JSON.stringify(other));
}

/** Takes out the edits that `isSettled` accepts. */
function without<Values>(sheet: Sheet<Values>, isSettled: (name: keyof Values) => boolean): Sheet<Values> {
  const names = (Object.keys(sheet.edits) as (keyof Values)[]).filter((name) => !isSettled(name));
  return names.length > 0
    ? { ...sheet, edits: pick(sheet.edits, ...names), before: pick(sheet.before, ...names) }
    : BLANK;
}

/**
 * A form's state as edits over `base`. When the base changes live, untouched fields follow it and typed ones stay.
 * With `keptAs`, which names the form and its record, the edits are a draft: give the result to the `Form` as
 * `draft`, which forgets it once it is sent. A form that holds a secret has no such name.
 */
export function useFields<Values extends object>(base: Values, keptAs?: string): Fields<Values> {
  const draftName = `form.${keptAs}`;
  const [kept] = useDraft<Sheet<Values>>(draftName, BLANK);
  const [unkept, changeUnkept] = useState<Sheet<Values>>(BLANK);
  const sheet = keptAs ? kept : unkept;
  const changeSheet: Fields<Values>["changeSheet"] = keptAs
    ? (change) => changeDraft<Sheet<Values>>(draftName, BLANK, change)
    : changeUnkept;
  const isEdited = Object.keys(sheet.edits).length > 0;
  const [isRestored, setRestored] = useState(isEdited);
  if (isRestored && !isEdited) setRestored(false);
  const values = { ...base, ...sheet.edits };

  function set(change: Partial<Values>): void {
    changeSheet((now) => {
      const next = { ...now, edits: { ...now.edits, ...change }, before: { ...base, ...now.before } };
      return without(
        next,
        (name) => isIdentical(next.edits[name], base[name]) && isIdentical(next.before[name], base[name]),
      );
    });
  }

  return {
    ...sheet,
    values,
    isEdited,
    isRestored,
    set,
    changeSheet,
    reset() {
      changeSheet(() => BLANK);
      return () => changeSheet(() => sheet);
    },
    dropSent: () =>
      changeSheet((now) =>
        without({ ...now, before: { ...now.before, ...sheet.edits } }, (name) =>
          isIdentical(now.edits[name], sheet.edits[name]),
        ),
      ),
    bind: (name) => ({
      name,
      value: values[name],
      onChange: ({ target }) => set({ [name]: target.value } as Partial<Values>),
    }),
  };
}
