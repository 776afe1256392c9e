import type { ReactNode } from "react";
import type { Idea } from "../ideas/idea.ts";
import type { CriterionText, Task } from "../tasks/types.ts";
import { useWords } from "./words.ts";

export type Replaced = Partial<
  Pick<Task, "title" | "description"> & Pick<Idea, "content"> & { acceptanceCriteriaItems: CriterionText[] }
>;

const FIELDS = ["title", "description", "content", "acceptanceCriteriaItems"] as const;

/** The text that an edit replaced, as it was typed, so that it can be copied back. */
export function EarlierText({ before }: { before: Replaced }): ReactNode {
  const t = useWords();
  const criteria = before.acceptanceCriteriaItems?.map(({ description, required, check }) => {
    const line = `- ${required ? description : t("earlier.optional", { description })}`;
    return check ? `${line}\n  ${t("earlier.check", { check })}` : line;
  });
  const texts = { ...before, acceptanceCriteriaItems: criteria?.join("\n") };
  return (
    <details className="mt-1">
      <summary className="w-fit font-medium text-accent text-xs">{t("earlier.show")}</summary>
      <dl className="mt-1 border-line-strong border-l-2 pl-2">
        {FIELDS.filter((field) => texts[field] !== undefined).map((field) => (
          <div key={field} className="py-0.5">
            <dt className="text-xs">{t(`earlier.${field}`)}</dt>
            <dd className="whitespace-pre-wrap text-fg">{texts[field] || t("earlier.empty")}</dd>
          </div>
        ))}
      </dl>
    </details>
  );
}
