import { type KeyboardEvent, type ReactNode, useId, useRef, useState } from "react";
import { LIMITS } from "../../../src/contract/api.ts";
import { pick } from "../../../src/contract/collections.ts";
import { useRead } from "../api/hooks.ts";
import { KeyedTitle } from "../shared/record-key.tsx";
import { Input, Radio } from "../ui/fields.tsx";
import { isPressed } from "../ui/keyboard.tsx";
import { Failure } from "../ui/notice.tsx";
import type { Relative } from "./idea.ts";
import { useWords } from "./words.ts";

const MATCHES_SHOWN = 6;

interface ParentPickerProps {
  projectUuid: string;
  /** The idea that gets the parent, unless it is a new one. */
  childUuid?: string;
  value: Relative | null;
  onChange(parent: Relative | null): void;
}

export function ParentPicker({ projectUuid, childUuid, value, onChange }: ParentPickerProps): ReactNode {
  const t = useWords();
  const name = useId();
  const list = useRef<HTMLDivElement>(null);
  const [words, setWords] = useState("");
  const search = { projectUuid, childUuid, words, pageSize: MATCHES_SHOWN };
  const { data, error, isPlaceholderData } = useRead("listPossibleParents", search, { keepPrevious: true });
  const matches = data?.rows ?? [];
  const unlisted = data ? data.total - matches.length : 0;

  /** Enter would otherwise send the form with the parent that was chosen before the search. */
  function moveToMatches(event: KeyboardEvent): void {
    if (!isPressed(event.nativeEvent, "enter") && !isPressed(event.nativeEvent, "arrowdown")) return;
    event.preventDefault();
    const first = !isPlaceholderData && list.current?.querySelector("input");
    if (!first) return;
    first.focus();
    first.click();
  }

  function option(idea: Relative | null, hint?: string): ReactNode {
    return (
      <Radio
        key={idea?.uuid}
        name={name}
        label={
          <span className="line-clamp-2">
            {idea ? <KeyedTitle recordKey={idea.key} title={idea.title} /> : t("parent.none")}
          </span>
        }
        hint={hint}
        checked={idea?.uuid === value?.uuid}
        onChange={() => onChange(idea && pick(idea, "uuid", "key", "title"))}
        className="px-3 py-1.5 hover:bg-subtle"
      />
    );
  }

  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 font-medium">{t("parent.label")}</legend>
      <Input
        autoFocus
        aria-label={t("parent.find")}
        placeholder={t("parent.find")}
        maxLength={LIMITS.title}
        value={words}
        onChange={({ target }) => setWords(target.value)}
        onKeyDown={moveToMatches}
      />
      <div className="card overflow-hidden py-1">
        {option(null)}
        {value && !matches.some(({ uuid }) => uuid === value.uuid) && option(value)}
        <div ref={list}>
          {matches.map((idea) => {
            const facts = [
              idea.isContainer && t("container.label"),
              idea.parentTitle && t("partOf", { title: idea.parentTitle }),
            ];
            return option(idea, facts.filter(Boolean).join(" · "));
          })}
        </div>
      </div>
      <Failure error={error} />
      <p role="status" className="text-muted text-xs">
        {data?.total === 0 && t(words.trim() ? "parent.noMatch" : "parent.noOther")}
        {unlisted > 0 && t("parent.more", { total: unlisted })}
      </p>
    </fieldset>
  );
}
