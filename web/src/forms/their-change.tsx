import { type ChangeObject, diffLines, diffWordsWithSpace } from "diff";
import { type ReactNode, useMemo } from "react";
import { missingFrom } from "./merge.ts";

const GIVE_UP = { timeout: 500 };
const CONTEXT_CHARACTERS = 60;

type Part = Pick<ChangeObject<string>, "value"> & { added?: boolean; removed?: boolean };

function partsOfText(before: string, after: string): Part[] {
  const [from, to] = [before.replaceAll("\r\n", "\n"), after.replaceAll("\r\n", "\n")];
  return (
    diffWordsWithSpace(from, to, GIVE_UP) ??
    diffLines(from, to, GIVE_UP) ?? [
      { value: from, removed: true },
      { value: to, added: true },
    ]
  );
}

function shortened(text: string, { isFirst, isLast }: Record<"isFirst" | "isLast", boolean>): string {
  const characters = [...text];
  if (characters.length <= 2 * CONTEXT_CHARACTERS) return text;
  const [head, tail] = [characters.slice(0, CONTEXT_CHARACTERS), characters.slice(-CONTEXT_CHARACTERS)];
  return `${isFirst ? "" : head.join("")} … ${isLast ? "" : tail.join("")}`;
}

function Parts({ parts }: { parts: Part[] }): ReactNode {
  return parts.map(({ value, added, removed }, index) => {
    if (added)
      return (
        <ins key={index} className="bg-green-soft text-green">
          {value}
        </ins>
      );
    if (removed)
      return (
        <del key={index} className="bg-red-soft text-red">
          {value}
        </del>
      );
    return shortened(value, { isFirst: index === 0, isLast: index === parts.length - 1 });
  });
}

export function TextChange({ before, after }: { before: string; after: string }): ReactNode {
  return <Parts parts={useMemo(() => partsOfText(before, after), [before, after])} />;
}

interface ListChangeProps {
  before: unknown[];
  after: unknown[];
  describe(item: unknown): string;
}

export function ListChange({ before, after, describe }: ListChangeProps): ReactNode {
  const removed = missingFrom(after, before).map((item) => ({ value: `${describe(item)}\n`, removed: true }));
  const added = missingFrom(before, after).map((item) => ({ value: `${describe(item)}\n`, added: true }));
  return <Parts parts={[...removed, ...added]} />;
}
