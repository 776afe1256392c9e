import { distinct } from "../../core/collections.ts";
import { clip, isBlank, quoted } from "../../core/text.ts";
import type { Criterion } from "../../db/tables.ts";
import type { AttemptOutcome, HumanReason, Mark, TaskStatus } from "../../db/vocabulary.ts";
import type { OpenAttempt } from "../tasks/present.ts";
import { Budget, jsonBytes, type Omission } from "./budget.ts";
import { type ContextDocument, fillDocuments } from "./documents.ts";
import type { Material } from "./material.ts";

type ContextCriterion = Pick<Criterion, "uuid" | "description" | "required"> & {
  devStatus?: Mark;
  devEvidence?: string;
  status?: Mark;
};

export interface TaskContext {
  task: {
    uuid: string;
    title: string;
    status: TaskStatus;
    description: string | null;
    acceptanceCriteriaItems: ContextCriterion[];
    attempt: OpenAttempt | null;
    round: number;
    needsHuman: HumanReason | null;
    /** These three are the open round's. */
    report?: string;
    commit?: string;
    prUrl?: string;
  };
  feedback: { round: number; reason: string } | null;
  handoff: { attempt: number; outcome: AttemptOutcome | null; report: string | null }[];
  upstream: { uuid: string; title: string; status: TaskStatus; report: string | null; commit: string | null }[];
  documents: ContextDocument[];
  comments: { author: string; content: string }[];
  omitted: Omission[];
}

/** What long texts may take of the room that is left at their turn, so that one cannot starve all that follows. */
const SHARE = { task: 0.7, feedback: 0.5, handoff: 0.25, upstream: 0.5, comments: 0.25 };
const DOCUMENTS_NAMED = 2;

function joined(texts: (string | null | undefined)[]): string | null {
  return distinct(texts.filter((text) => !isBlank(text))).join("\n\n") || null;
}

/** A worker on the long path leaves a report and a summary; on the short path they are one text. */
function reportOf(round: Material["submission"]): string | null {
  return round && joined([round.lastReport, round.summary]);
}

function reasonOf(failure: NonNullable<Material["failure"]>): string {
  const failedMarks = (failure.criteria ?? []).filter((criterion) => criterion.status === "failed");
  const marks = failedMarks.map(
    ({ description, evidence }) => `Failed: ${quoted(description)}${evidence ? `: ${evidence}` : ""}`,
  );
  return (
    joined([...failure.verdicts.map((verdict) => verdict.content), failure.reason, ...marks]) ??
    "Reopened with no reason given."
  );
}

function bareCriterion({ uuid, description, required, devStatus, status }: Criterion): ContextCriterion {
  const marked = (mark: Mark): Mark | undefined => (mark === "pending" ? undefined : mark);
  return { uuid, description, required, devStatus: marked(devStatus), status: marked(status) };
}

/** A part of the context whose texts can be cut: it fills in up to `cap` bytes, and says whether it is whole. */
type Part = (cap: number) => boolean;

function allOf(results: boolean[]): boolean {
  return results.every(Boolean);
}

/**
 * Fits what a worker or reviewer needs into `maxBytes` of JSON. The parts go in by importance, each within its
 * share; then the room that remains goes, in the same order, to those that were cut. The criteria always go in.
 */
export function assembleContext(material: Material, maxBytes: number): TaskContext {
  const { uuid, status, attempt, round, needsHuman, failure } = material;
  const submission = status === "to_verify" ? material.submission : null;
  const criteria = material.criteria.map((stored) => ({ shown: bareCriterion(stored), evidence: stored.devEvidence }));
  const comments = material.comments.filter(
    (comment) => !failure?.verdicts.some((verdict) => verdict.uuid === comment.uuid),
  );
  const attempts = material.attempts.slice(submission ? 1 : 0);

  const commentsCall = `chorus_get_comments targetType=task targetUuid=${uuid}`;
  const omissions = {
    task: { what: "part of the task", call: `chorus_get_task taskUuid=${uuid}` },
    history: { what: "part of the feedback and reports", call: commentsCall },
    upstream: { what: "part of upstream", call: "chorus_get_task_context with each dependency's uuid" },
    comments: { what: "older or longer comments", call: commentsCall },
  };
  const documentOmission = (documents: Material["documents"]): Omission[] =>
    documents.length <= DOCUMENTS_NAMED
      ? documents.map((document) => ({
          what: `document ${clip(document.title, 40)}`,
          call: `chorus_get_document documentUuid=${document.uuid}`,
        }))
      : [
          {
            what: `${documents.length} documents`,
            call: `chorus_get_documents projectUuid=${material.projectUuid}, then chorus_get_document`,
          },
        ];
  const diff = submission?.hasDiff ? [{ what: "the diff", call: `GET /api/tasks/${uuid}/rounds/${round}/diff` }] : [];

  const context: TaskContext = {
    task: {
      uuid,
      title: clip(material.title, 40),
      status,
      description: null,
      acceptanceCriteriaItems: criteria.map(({ shown }) => shown),
      attempt,
      round,
      needsHuman,
    },
    feedback: failure && { round: failure.number, reason: "" },
    handoff: [],
    upstream: [],
    documents: [],
    comments: [],
    omitted: [],
  };
  const budget = new Budget(context, maxBytes);
  const { task, feedback } = context;

  /** Appends the entries that fit, and returns the part that fills in their reports. */
  function listWithReports<Entry extends { report: string | null }>(list: Entry[], entries: Entry[]): Part {
    const added = entries.map((entry) => ({ shown: { ...entry, report: null }, report: entry.report }));
    return (cap) => {
      const present = added.filter(({ shown }) => list.includes(shown) || budget.add(list, shown));
      return allOf([
        present.length === added.length,
        ...present.map(({ shown, report }) => budget.put(shown, "report", report, cap / present.length)),
      ]);
    };
  }

  const description: Part = (cap) =>
    allOf([
      budget.put(task, "title", material.title),
      budget.put(task, "description", material.description, submission ? cap / 3 : cap),
      ...criteria.map(({ shown, evidence }) => budget.put(shown, "devEvidence", evidence, cap / 3 / criteria.length)),
    ]);
  const report: Part = (cap) =>
    allOf([
      budget.put(task, "commit", submission?.commit ?? null),
      budget.put(task, "prUrl", submission?.prUrl ?? null),
      budget.put(task, "report", reportOf(submission), cap),
    ]);
  const reason: Part = (cap) => !feedback || !failure || budget.put(feedback, "reason", reasonOf(failure), cap);
  const handoff = listWithReports(
    context.handoff,
    attempts.map(({ number, outcome, report }) => ({ attempt: number, outcome, report })),
  );
  const upstream = listWithReports(
    context.upstream,
    material.upstream.map(({ round, ...dependency }) => ({
      ...dependency,
      title: clip(dependency.title, 120),
      report: reportOf(round),
      commit: round?.commit ?? null,
    })),
  );

  // Each omission is listed first and struck off once its part is whole. Room for the documents' is held from the start.
  const heldForDocuments = Math.max(
    jsonBytes(documentOmission(material.documents)),
    material.documents.length > DOCUMENTS_NAMED ? 520 : 0,
  );
  const placeholder = { what: " ".repeat(heldForDocuments), call: "" };
  context.omitted = [...diff, ...Object.values(omissions), placeholder];

  const share = (part: keyof typeof SHARE): number => budget.room * SHARE[part];
  const fillTexts = (capOf: (part: keyof typeof SHARE) => number): void => {
    budget.settle(omissions.task, () => description(capOf("task")));
    budget.settle(omissions.history, () =>
      allOf([report(capOf("feedback")), reason(capOf("feedback")), handoff(capOf("handoff"))]),
    );
    budget.settle(omissions.upstream, () => upstream(capOf("upstream")));
  };
  fillTexts(share);

  const reserve = comments.length > 0 ? Math.min(jsonBytes(comments), share("comments")) : 0;
  const whole = fillDocuments(budget, context.documents, material, reserve);
  context.omitted = context.omitted.flatMap((omission) =>
    omission === placeholder
      ? documentOmission(material.documents.filter((document) => !whole.includes(document.uuid)))
      : omission,
  );

  budget.settle(omissions.comments, () => {
    const allFit = comments.every(({ author, content }) => {
      const shown = { author, content: "" };
      return budget.add(context.comments, shown) && budget.put(shown, "content", content);
    });
    context.comments = context.comments.filter(({ content }) => content);
    return allFit && material.commentCount === material.comments.length;
  });
  fillTexts(() => Infinity);
  return context;
}
