import { describeWeakening } from "../../../contract/findings.ts";
import { oneLine } from "../../../contract/names.ts";
import { inertText } from "../../../contract/shipping.ts";
import { clip } from "../../../contract/text.ts";
import type { Verdict } from "../../../contract/vocabulary.ts";
import type { Shipment } from "./shipment.ts";

/** The server's part of a pull request's body. The host adds the checks, which it runs just before it pushes. */

const LINE = 500;
const VERDICTS: Record<Verdict, string> = { pass: "PASS", pass_with_notes: "PASS WITH NOTES", fail: "FAIL" };

function text(words: string): string {
  return inertText(clip(oneLine(words), LINE));
}

function verdictLine({ verdict, author }: NonNullable<Shipment["verdict"]>): string {
  return `${VERDICTS[verdict]}, by ${text(author?.name ?? "an agent")}`;
}

function section(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? [`## ${heading}\n\n${lines.join("\n")}`] : [];
}

function taskLine({ key, title }: { key: string; title: string }): string {
  return `- ${text(key)}: ${text(title)}`;
}

function taskLines(task: Shipment["tasks"][number]): string[] {
  const { verifiedBy, mergedCommit, criteria, verdicts, checksOverridden, guarded } = task;
  const remarks = [
    ...criteria.map(({ description, status }) => `[${status === "passed" ? "x" : " "}] ${text(description)}`),
    ...verdicts.map((verdict) => `Verdict: ${verdictLine(verdict)}`),
    ...guarded.map(describeWeakening).map(text),
    ...(checksOverridden ? ["A person overrode its red checks."] : []),
    ...(mergedCommit ? [] : ["Chorus did not build or merge it."]),
  ];
  const verified = verifiedBy ? `, verified by ${text(verifiedBy.name)}` : "";
  return [taskLine(task) + verified, ...remarks.map((remark) => `  - ${remark}`)];
}

export function pullRequestBody({ tasks, closedTasks, brings, verdict }: Shipment): string {
  return [
    ...section("Review of the whole change", verdict ? [verdictLine(verdict)] : []),
    ...section("Tasks", tasks.flatMap(taskLines)),
    ...section(
      "Closed instead",
      closedTasks.map((task) => taskLine(task) + (task.isMerged ? ", whose commit is included" : "")),
    ),
    ...section(
      "Also brings",
      brings.map((task) => taskLine(task) + (task.ideaTitle ? `, of ${text(task.ideaTitle)}` : "")),
    ),
  ].join("\n\n");
}
