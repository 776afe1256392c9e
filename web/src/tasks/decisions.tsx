import "../delivery/words.ts";
import { t } from "i18next";
import type { ReactNode } from "react";
import { hasCode } from "../api/client.ts";
import { write } from "../api/hooks.ts";
import type { Result } from "../api/types.ts";
import { type Outgoing, outgoing, roundOf } from "../review/pending.ts";
import { afterAsking, CommentsToSend } from "../review/unsent.tsx";
import { askReason, confirm } from "../ui/prompts.tsx";
import { toast } from "../ui/toast.tsx";
import { detailsOf, type UnmetCriterion, UnmetList } from "./refusals.tsx";
import type { Movable, Task } from "./types.ts";

/** What a person decides about submitted work. Each sends the round that was on screen when it began. */

type OnDecided = () => void;

function FailedMarks({ criteria }: { criteria: UnmetCriterion[] }): ReactNode {
  if (criteria.length === 0) return null;
  return (
    <div>
      <p className="mb-2">{t("tasks:review.failedHint")}</p>
      <UnmetList criteria={criteria} />
    </div>
  );
}

function isOverridable(error: unknown): boolean {
  return hasCode(error, "VERDICT_FAILED", "CHECKS_REQUIRED");
}

function askOverride(
  { uuid, title }: Movable,
  refusal: unknown,
  failed: UnmetCriterion[],
  onSubmit: (reason: string) => unknown,
): void {
  const isChecks = hasCode(refusal, "CHECKS_REQUIRED");
  askReason({
    keptAs: `override.${uuid}`,
    title: t(isChecks ? "delivery:override.title" : "tasks:review.overrideTitle"),
    description: t(isChecks ? "delivery:override.hint" : "tasks:review.overrideHint", { title }),
    children: <FailedMarks criteria={failed} />,
    action: t("tasks:review.override"),
    danger: true,
    onSubmit,
  });
}

function announceVerified({ title }: Movable, { step, unblocked: { length: count } }: Result<"reviewTask">): void {
  const unblocked = count > 0 ? t("tasks:review.unblocked", { count }) : undefined;
  toast.success(t("tasks:review.verified", { title }), {
    id: "verified",
    description: step === "merging" ? t("delivery:verified") : unblocked,
  });
}

/** Passes the criteria and verifies. A FAIL, a red check or a failed mark in the way is overruled only after asking. */
export function passAndVerify(task: Task, commentsSeen: number | undefined, onDecided?: OnDecided): Promise<void> {
  return afterAsking("verify", roundOf(task.uuid, task.round), (comments) =>
    passWith(task, commentsSeen, comments, onDecided),
  );
}

async function passWith(
  task: Task,
  commentsSeen: number | undefined,
  { lineComments, onSent }: Outgoing,
  onDecided?: OnDecided,
): Promise<void> {
  const verdict = lineComments.length > 0 ? "pass_with_notes" : "pass";
  function pass(overruled: UnmetCriterion[], overrideReason?: string): Promise<unknown> {
    const criteria = overruled.map(({ uuid }) => ({ uuid, status: "passed" as const, evidence: overrideReason }));
    const review = { taskUuid: task.uuid, round: task.round, verdict, notes: "", lineComments } as const;
    return write("reviewTask", { ...review, commentsSeen, criteria, overrideReason }, (outcome) => {
      onSent();
      announceVerified(task, outcome);
      onDecided?.();
    });
  }

  try {
    await pass([]);
  } catch (error) {
    if (isOverridable(error)) {
      const failed = task.acceptanceCriteriaItems.filter(({ required, status }) => required && status === "failed");
      return askOverride(task, error, failed, (reason) => pass(failed, reason));
    }
    const { criteria } = detailsOf(error);
    if (!criteria) throw error;
    confirm({
      title: t("tasks:review.failedTitle"),
      children: <FailedMarks criteria={criteria} />,
      action: t("tasks:review.verify"),
      onSubmit: () => pass(criteria),
    });
  }
}

/** Verifies on the marks as they stand, and passes nothing: a drag shows no evidence. */
export async function verifyAsMarked(task: Movable, onOpen: () => void): Promise<void> {
  async function verify(overrideReason?: string): Promise<void> {
    try {
      const outcome = await write("verifyTask", { taskUuid: task.uuid, round: task.round, overrideReason });
      // Its card stays in To Verify, which would look like a refusal.
      if (outcome.step === "merging") announceVerified(task, outcome);
    } catch (error) {
      if (isOverridable(error)) return askOverride(task, error, [], verify);
      const { criteria } = detailsOf(error);
      if (!criteria) throw error;
      confirm({
        title: t("tasks:moves.unmetTitle"),
        description: t("tasks:moves.unmetHint", { title: task.title }),
        children: <UnmetList criteria={criteria} />,
        action: t("tasks:moves.openTask"),
        onSubmit: onOpen,
      });
    }
  }
  const reviewed = roundOf(task.uuid, task.round);
  if (outgoing(reviewed).lineComments.length === 0) await verify();
  else (await import("../review/ask-first.tsx")).askAboutComments("drag", reviewed, onOpen);
}

export function sendBack({ uuid, title, round }: Movable, onDecided?: OnDecided): void {
  const reviewed = roundOf(uuid, round);
  askReason({
    keptAs: `sendBack.${uuid}`,
    title: t("tasks:review.sendBack"),
    description: t("tasks:review.sendBackHint", { title }),
    label: t("tasks:review.sendBackLabel"),
    action: t("tasks:review.sendBack"),
    optional: outgoing(reviewed).lineComments.length > 0,
    children: <CommentsToSend reviewed={reviewed} />,
    onSubmit(notes) {
      const { lineComments, onSent } = outgoing(reviewed);
      return write("reviewTask", { taskUuid: uuid, round, verdict: "fail", notes, lineComments }, () => {
        onSent();
        onDecided?.();
      });
    },
  });
}
