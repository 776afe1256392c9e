import { structuredPatch } from "diff";
import { type ReactNode, useMemo } from "react";
import { DiffView } from "../review/diff-view.tsx";
import { Notice } from "../ui/notice.tsx";
import type { Document } from "./document.ts";
import { useWords } from "./words.ts";

const GIVE_UP_MS = 2000;

/** Line endings, and a missing last one, are no difference. */
function unifiedDiff(before: string, after: string): string | undefined {
  const ended = (text: string): string => (text === "" || text.endsWith("\n") ? text : `${text}\n`);
  const options = { context: 3, stripTrailingCr: true, timeout: GIVE_UP_MS };
  return structuredPatch("", "", ended(before), ended(after), "", "", options)
    ?.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
      ...lines,
    ])
    .join("\n");
}

type Text = Pick<Document, "title" | "content">;

export function Comparison({ before, after, label }: { before: Text; after: Text; label?: string }): ReactNode {
  const t = useWords();
  const diff = useMemo(() => unifiedDiff(before.content, after.content), [before.content, after.content]);
  return (
    <>
      {before.title !== after.title && (
        <Notice>{t("versions.renamed", { from: before.title, to: after.title })}</Notice>
      )}
      {diff === undefined ? <Notice>{t("versions.tooDifferent")}</Notice> : <DiffView diff={diff} label={label} />}
    </>
  );
}
