import type { ReactNode } from "react";
import type { Result } from "../api/types.ts";
import { ActorName } from "../ui/avatar.tsx";
import { cn } from "../ui/style.ts";
import { Time } from "../ui/time.tsx";
import { VerdictBadge } from "./badges.tsx";
import { FoldedMarkdown } from "./markdown.tsx";

/** A first or last line that says no more than the verdict's badge does. */
const BARE_VERDICT = /^VERDICT: (PASS WITH NOTES|PASS|FAIL)(\n+|$)|\n\nVERDICT: (PASS WITH NOTES|PASS|FAIL)\n*$/;

/** What a reviewer wrote besides the verdict. */
export function VerdictNotes({ content }: { content: string }): ReactNode {
  const notes = content.replace(BARE_VERDICT, "");
  return notes && <FoldedMarkdown className="mt-1">{notes}</FoldedMarkdown>;
}

type Given = Pick<Result<"getProposal">["verdicts"][number], "verdict" | "content" | "author"> & { createdAt?: string };

/** The verdicts on a task's round, a proposal's submission or an idea's whole change. */
export function Verdicts({ verdicts }: { verdicts: Given[] }): ReactNode {
  return (
    <ol className="flex flex-col gap-2 empty:hidden">
      {verdicts.map(({ verdict, content, author, createdAt }, index) => (
        <li key={index} className={cn("border-l-2 pl-3", verdict === "fail" ? "border-red" : "border-green")}>
          <div className="flex items-center gap-2">
            <VerdictBadge verdict={verdict} />
            <ActorName actor={author} />
            {createdAt && <Time value={createdAt} className="text-muted text-xs" />}
          </div>
          <VerdictNotes content={content} />
        </li>
      ))}
    </ol>
  );
}
