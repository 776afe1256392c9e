import { distinct, unlessEmpty } from "../../contract/collections.ts";
import { describeChecks } from "../../contract/delivery.ts";
import { describeLeftOut, describeWeakening } from "../../contract/findings.ts";
import type { Omission } from "../../contract/replies.ts";
import { isBlank, quoted } from "../../contract/text.ts";
import type { AttemptOutcome, Mark, TaskStatus } from "../../contract/vocabulary.ts";
import { isPerson } from "../../core/caller.ts";
import type { Criterion } from "../../db/tables.ts";
import type { Change } from "../edits/since-approval.ts";
import { fitParts, type Part } from "./budget.ts";
import { Cutter } from "./cutter.ts";
import { type ContextDocument, documentsPart, omissionOf } from "./documents.ts";
import { MAX_CONTEXT_BYTES, type Material } from "./material.ts";

type ContextCriterion = Pick<Criterion, "uuid" | "description" | "required"> & {
  check?: string;
  devStatus?: Mark;
  devEvidence?: string;
  status?: Mark;
};

interface Decision {
  question: string;
  answer: string;
  answeredBy?: "person" | "agent";
}

export interface TaskContext {
  task: Pick<Material, "uuid" | "key" | "title" | "status" | "description" | "attempt" | "round" | "needsHuman"> & {
    acceptanceCriteriaItems: ContextCriterion[];
    /** These three are the open round's. */
    report?: string;
    commit?: string;
    prUrl?: string;
  };
  /** What has changed since the task's approval, if anything has. A claim leaves it out. */
  changes?: Change[];
  feedback: { round: number; reason: string } | null;
  /** What binds the task besides its own text: the note of its approval, and the answers to its idea's questions. */
  decisions?: Decision[];
  /** What Chorus found in the open round, in sentences: each check's result, and what was left out or weakened. */
  findings?: string[];
  handoff: { attempt: number; outcome: AttemptOutcome | null; report: string | null }[];
  upstream: {
    uuid: string;
    key: string;
    title: string;
    status: TaskStatus;
    report: string | null;
    commit: string | null;
  }[];
  documents: ContextDocument[];
  comments: { author: string; content: string }[];
  /** The open round's, if there is room for it. */
  diff?: string;
  omitted: Omission[];
}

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

function unlessPending(mark: Mark): Mark | undefined {
  return mark === "pending" ? undefined : mark;
}

function openRoundOf({ status, submission }: Material): Material["submission"] {
  return status === "to_verify" ? submission : null;
}

export const CONTEXT_PARTS = ["task", "changes", "feedback", "findings", "upstream", "documents"] as const;

type PartName = (typeof CONTEXT_PARTS)[number];

/** The call to name for what a part leaves out: `otherCall`, unless a larger context would show more of it. */
type CallFor = (otherCall: string) => string;

export const TASK_IN_PART = "part of the task";

export function partCall(taskUuid: string, name: PartName): string {
  return `chorus_get_task_context taskUuid=${taskUuid} part=${name}`;
}

function commentsCall(taskUuid: string): string {
  return `chorus_get_comments targetType=task targetUuid=${taskUuid}`;
}

/** A part that is named in `omitted` whenever `show` cut something. */
function part(omission: Omission, show: (cut: Cutter, limit: number) => Partial<TaskContext>): Part<TaskContext> {
  return (limit) => {
    const cut = new Cutter(limit);
    const fields = show(cut, limit);
    return { fields, omitted: cut.hasCut ? [omission] : [] };
  };
}

function taskPart(material: Material, callFor: CallFor): Part<TaskContext> {
  const { uuid, key, title, status, description, criteria, attempt, round, needsHuman } = material;
  const submission = openRoundOf(material);
  const report = reportOf(submission);
  const call = callFor(partCall(uuid, "task"));
  return part({ what: TASK_IN_PART, call }, (cut) => ({
    task: {
      uuid,
      key,
      title: cut.title(title),
      status,
      description: cut.text(description),
      acceptanceCriteriaItems: criteria.map((criterion) => ({
        uuid: criterion.uuid,
        description: criterion.description,
        required: criterion.required,
        check: criterion.check ?? undefined,
        devStatus: unlessPending(criterion.devStatus),
        devEvidence: cut.text(criterion.devEvidence) ?? undefined,
        status: unlessPending(criterion.status),
      })),
      attempt,
      round,
      needsHuman,
      report: cut.text(report) ?? undefined,
      commit: cut.wholeOrNone(submission?.commit ?? null) ?? undefined,
      prUrl: cut.wholeOrNone(submission?.prUrl ?? null) ?? undefined,
    },
  }));
}

/** Whole or not at all: a part of a diff reads as the whole change. */
function diffPart(material: Material, callFor: CallFor): Part<TaskContext> {
  const { uuid, round, shortDiff } = material;
  const call = `chorus_get_diff taskUuid=${uuid} round=${round}`;
  return part({ what: "the diff", call: shortDiff ? callFor(call) : call }, (cut) => {
    cut.hasCut = Boolean(openRoundOf(material)?.hasDiff) && !shortDiff;
    return { diff: cut.wholeOrNone(shortDiff) ?? undefined };
  });
}

function changesPart({ uuid, changes }: Material, callFor: CallFor): Part<TaskContext> {
  const call = callFor(partCall(uuid, "changes"));
  return part({ what: "changes since the approval", call }, (cut) => {
    const shown = cut.entries(changes).map((change) => ({
      ...change,
      ...("title" in change && { title: cut.title(change.title) }),
      ...("removed" in change && { removed: cut.text(change.removed) ?? "", added: cut.text(change.added) ?? "" }),
    }));
    return { changes: shown.length > 0 ? shown : undefined };
  });
}

function feedbackPart({ uuid, failure }: Material, callFor: CallFor): Part<TaskContext> {
  const reason = failure && reasonOf(failure);
  return part({ what: "part of the feedback", call: callFor(partCall(uuid, "feedback")) }, (cut) => ({
    feedback: failure && { round: failure.number, reason: cut.text(reason) ?? "" },
  }));
}

function decisionsOf({ approvalNote, answeredRounds }: Material): Decision[] {
  const answers = answeredRounds
    .flatMap(({ questions }) => questions)
    .flatMap(({ text, options, answer }): Decision | [] => {
      const chosen = options.find(({ id }) => id === answer?.selectedOptionId);
      const words = joined([chosen?.label, answer?.customText]);
      const by = answer?.answeredBy;
      return words ? { question: text, answer: words, answeredBy: by && (isPerson(by) ? "person" : "agent") } : [];
    });
  return approvalNote?.trim() ? [{ question: "The approver's note", answer: approvalNote }, ...answers] : answers;
}

function findingsOf({ findings }: Material): string[] {
  return [
    ...(findings?.build?.changesNothing ? ["This round changes no file."] : []),
    ...(findings?.guarded ?? []).map(describeWeakening),
    ...(findings?.checks ?? []).map((check) => describeChecks([check])),
    ...(findings?.build?.leftOut ?? []).map(describeLeftOut),
  ];
}

/** The two share a part, since naming what each has left out would not fit the smallest context. */
function findingsPart(material: Material, callFor: CallFor): Part<TaskContext> {
  const [findings, decisions] = [findingsOf(material), decisionsOf(material)];
  const call = callFor(partCall(material.uuid, "findings"));
  return part({ what: "findings or decisions", call }, (cut) => ({
    findings: unlessEmpty(cut.entries(findings).flatMap((sentence) => cut.text(sentence) ?? [])),
    decisions: unlessEmpty(
      cut.entries(decisions).map(({ question, answer, answeredBy }) => ({
        question: cut.title(question),
        answer: cut.text(answer) ?? "",
        answeredBy,
      })),
    ),
  }));
}

function handoffPart(material: Material, callFor: CallFor): Part<TaskContext> {
  const { uuid, attempts } = material;
  const earlier = attempts.filter(({ number }) => number !== openRoundOf(material)?.attempt);
  const hasOlder = (attempts.at(-1)?.number ?? 1) > 1;
  const call = hasOlder ? commentsCall(uuid) : callFor(commentsCall(uuid));
  return part({ what: "part of the handoff", call }, (cut) => {
    cut.hasCut = hasOlder;
    return {
      handoff: cut
        .entries(earlier)
        .map(({ number, outcome, report }) => ({ attempt: number, outcome, report: cut.text(report) })),
    };
  });
}

function upstreamPart(material: Material, callFor: CallFor): Part<TaskContext> {
  const upstream = material.upstream.map((task) => ({ ...task, report: reportOf(task.round) }));
  const call = callFor(partCall(material.uuid, "upstream"));
  return part({ what: "part of upstream", call }, (cut) => ({
    upstream: cut.entries(upstream).map(({ uuid, key, title, status, report, round }) => ({
      uuid,
      key,
      title: cut.title(title),
      status,
      report: cut.text(report),
      commit: cut.wholeOrNone(round?.mergedCommit ?? round?.commit ?? null),
    })),
  }));
}

/** Newest first, without the verdicts that the feedback already quotes. */
function commentsPart({ uuid, comments, commentCount, failure }: Material, callFor: CallFor): Part<TaskContext> {
  const others = comments.filter((comment) => !failure?.verdicts.some((verdict) => verdict.uuid === comment.uuid));
  const hasOlder = commentCount > comments.length;
  const call = hasOlder ? commentsCall(uuid) : callFor(commentsCall(uuid));
  return part({ what: "older or longer comments", call }, (cut, limit) => {
    cut.hasCut = hasOlder;
    let room = limit;
    return {
      comments: others.flatMap(({ author, content }) => {
        const shown = cut.text(content, room);
        room -= content.length;
        return shown ? [{ author, content: shown }] : [];
      }),
    };
  });
}

/** By importance. */
const PARTS = {
  task: taskPart,
  changes: changesPart,
  feedback: feedbackPart,
  findings: findingsPart,
  handoff: handoffPart,
  upstream: upstreamPart,
  documents: documentsPart,
  comments: commentsPart,
  diff: diffPart,
};

/** One part of the context with nothing cut, except that documents are only named. */
export function wholePart(material: Material, name: PartName): Partial<TaskContext> {
  if (name === "documents") return { omitted: material.documents.map(omissionOf) };
  return PARTS[name](material, (call) => call)(Infinity).fields;
}

/** Fits what a worker or reviewer needs into `maxBytes` of JSON, by importance. The criteria always go in. */
export function assembleContext(material: Material, maxBytes: number): TaskContext {
  // This one call serves every part.
  const widest = `chorus_get_task_context taskUuid=${material.uuid} maxBytes=${MAX_CONTEXT_BYTES}`;
  const callFor: CallFor = (otherCall) => (maxBytes < MAX_CONTEXT_BYTES ? widest : otherCall);
  const parts = Object.values(PARTS).map((partOf) => partOf(material, callFor));
  return fitParts<TaskContext>(parts, maxBytes);
}
