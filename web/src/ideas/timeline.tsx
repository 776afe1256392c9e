import { ArrowRight, Check } from "lucide-react";
import type { ReactNode } from "react";
import { uuidsOf } from "../../../src/contract/collections.ts";
import type { InboxKind } from "../../../src/contract/vocabulary.ts";
import { useRead } from "../api/hooks.ts";
import { withClosed } from "../shared/with-closed.ts";
import { Button } from "../ui/button.tsx";
import { cn } from "../ui/style.ts";
import { DECIDING_TAB, useAddress } from "./address.ts";
import { answerersOf } from "./answers.tsx";
import type { BadgeHint, Idea } from "./idea.ts";
import { useWords } from "./words.ts";

const STAGES = ["idea", "elaboration", "proposal", "tasks", "done"] as const;

const STAGE_OF: Record<BadgeHint, (typeof STAGES)[number]> = {
  open: "idea",
  researching: "elaboration",
  answer_questions: "elaboration",
  planning: "proposal",
  review_proposal: "proposal",
  building: "tasks",
  verify_work: "tasks",
  closed: "tasks",
  done: "done",
};

const DOTS = {
  passed: "border-green bg-green text-surface",
  current: "border-[5px] border-primary",
  ahead: "border-line-strong",
};

/** Whether every unfinished task of an idea that is being built waits: for a worker, a dependency or a person. */
function useIsIdle({ badgeHint, project, proposals, taskCount }: Idea): boolean {
  const proposalUuids = uuidsOf(proposals.filter(({ status }) => status === "approved"));
  const scope = badgeHint === "building" ? { projectUuid: project.uuid, proposalUuids } : null;
  const tasks = useRead("getTaskGraph", scope).data?.tasks;
  // Some of its tasks may lie in another project.
  if (!scope || !tasks || tasks.length < taskCount) return false;
  return !tasks.some(({ status, needsHuman }) => !needsHuman && (status === "in_progress" || status === "to_verify"));
}

export function Timeline({ idea, waitsFor }: { idea: Idea; waitsFor: InboxKind[] }): ReactNode {
  const t = useWords();
  const { show } = useAddress();
  const { badgeHint, taskCount: total, finishedTaskCount: done, closedTaskCount: closed } = idea;
  const isValidating = idea.elaborationStatus === "validating";
  const isIdle = useIsIdle(idea);
  const stage = badgeHint === "verify_work" && !waitsFor.includes("verify_work") ? "underReview" : badgeHint;
  const next = isValidating ? "validating" : isIdle ? "idle" : stage;
  const tab = isValidating ? "elaboration" : isIdle ? "tasks" : DECIDING_TAB[badgeHint];
  const rounds = useRead("getElaboration", { ideaUuid: idea.uuid }).data?.rounds ?? [];
  const agents = answerersOf(rounds).filter(({ type }) => type === "agent");
  const reached = STAGES.indexOf(STAGE_OF[badgeHint]);

  function stateOf(index: number): keyof typeof DOTS {
    if (index < reached || badgeHint === "done") return "passed";
    return index === reached ? "current" : "ahead";
  }

  return (
    <div className="card">
      <ol aria-label={t("overview.stages")} className="grid grid-cols-5 px-1 pt-4 pb-3">
        {STAGES.map((stage, index) => (
          <li
            key={stage}
            aria-current={index === reached ? "step" : undefined}
            className="relative flex flex-col items-center gap-1.5 text-muted text-xs aria-[current]:font-medium aria-[current]:text-fg"
          >
            {index > 0 && (
              <span
                className={cn(
                  "absolute top-2 right-[calc(50%+0.875rem)] h-0.5 w-[calc(100%-1.75rem)] rounded",
                  index <= reached ? "bg-green" : "bg-line",
                )}
              />
            )}
            <span
              className={cn("flex size-4.5 items-center justify-center rounded-full border-2", DOTS[stateOf(index)])}
            >
              {stateOf(index) === "passed" && <Check className="size-3 stroke-3" />}
            </span>
            {t(`overview.stage.${stage}`)}
            <span className="sr-only">{t(`overview.state.${stateOf(index)}`)}</span>
          </li>
        ))}
      </ol>
      <div className="flex min-h-11 items-center gap-3 border-t px-4 py-2">
        <p className="min-w-0 flex-1">
          {t(`overview.next.${next}`)}{" "}
          {done < total && <span className="text-muted">{withClosed(t("progress", { done, total }), closed)}</span>}
        </p>
        {tab && (
          <Button size="sm" onClick={() => show({ tab })}>
            {t(`panel.${tab}`)}
            <ArrowRight className="size-3.5" />
          </Button>
        )}
      </div>
      {agents.map(({ uuid, name }) => (
        <p key={uuid} className="border-t px-4 py-2 text-muted">
          {t("overview.agentAnswered", { name })}{" "}
          <button type="button" onClick={() => show({ tab: "elaboration" })} className="link">
            {t("overview.readAnswers")}
          </button>
        </p>
      ))}
    </div>
  );
}
