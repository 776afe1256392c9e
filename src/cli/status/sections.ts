import { hasCost } from "../../contract/cost.ts";
import { INBOX_LABELS } from "../../contract/inbox-labels.ts";
import { keyedTitle } from "../../contract/keys.ts";
import type { Holdup, MorningReport, ReportTopic, Spent, Top, WaitingItem } from "../../contract/morning.ts";
import { formatTime } from "../../contract/time.ts";
import type { HumanReason } from "../../contract/vocabulary.ts";
import { chartLines } from "./chart.ts";
import { counted, formatCost, paint, type Screen, tableRow, wrap } from "./text.ts";

const [ROWS, TASKS_OF_AN_IDEA] = [10, 3];

const NEEDS: Record<HumanReason, string> = {
  attempts_abandoned: "Its workers keep stopping without a result.",
  review_rounds_exhausted: "It has failed its review as often as allowed.",
  approval_required: "An agent created it, and new work needs approval.",
  worker_gave_up: "Its worker gave it back.",
  checks_weakened: "Its change weakens the checks.",
  merge_returns_exhausted: "It keeps coming back from the merge queue.",
  question: "Its worker has asked a question.",
};

function listed<Row>({ rows, total }: Top<Row>, linesOf: (row: Row) => string[], limit = ROWS, indent = 2): string[] {
  const shown = rows.slice(0, limit);
  const more = total > shown.length ? [`${" ".repeat(indent)}and ${total - shown.length} more`] : [];
  return [...shown.flatMap(linesOf), ...more];
}

function nameOf({ ideaUuid, ideaKey, title }: ReportTopic): string {
  return ideaUuid ? keyedTitle({ key: ideaKey, title }) : `${title}: tasks without an idea`;
}

function titleOf({ entityKey, title }: WaitingItem): string {
  return keyedTitle({ key: entityKey, title });
}

function merged(screen: Screen, report: MorningReport): string[] {
  return listed(report.merged, (topic) => [
    tableRow(
      screen,
      2,
      nameOf(topic),
      counted(topic.tasks.total, "task") + (topic.tasksLeft > 0 ? `, ${topic.tasksLeft} left` : ""),
    ),
    ...listed(
      topic.tasks,
      (task) => [tableRow(screen, 4, `${task.commit.slice(0, 7)} ${keyedTitle(task)}`, "")],
      TASKS_OF_AN_IDEA,
      4,
    ),
  ]);
}

function stuckItem(screen: Screen, item: WaitingItem): string[] {
  const { kind, agentName, question, needsHuman, explanation, others, tasksBehind } = item;
  const why = question?.text ?? (needsHuman ? NEEDS[needsHuman] : explanation);
  const alike = others > 0 && `The same has stopped ${counted(others, "more conversation")}.`;
  const sentences = [`${INBOX_LABELS[kind]}${agentName ? ` (${agentName})` : ""}${why ? ":" : "."}`, why, alike];
  return [
    tableRow(screen, 2, titleOf(item), tasksBehind > 0 ? `${counted(tasksBehind, "task")} behind it` : ""),
    ...wrap(screen, 4, sentences.filter(Boolean).join(" ")),
  ];
}

function describe(holdup: Holdup): [name: string, why: string] {
  switch (holdup.cause) {
    case "usage_limit":
      return [holdup.agent.name, `Held by a usage limit on ${holdup.machine}, until ${formatTime(holdup.until)}.`];
    case "budget":
      return [holdup.agent.name, `Its daily budget is spent, until ${formatTime(holdup.until)} or until you raise it.`];
    case "idea_budget":
      return [nameOf(holdup.topic), "The idea's budget is spent. Start it again to go on."];
    case "no_daemon":
      return [holdup.projectName, `No daemon is online in its repository, for ${counted(holdup.tasks, "ready task")}.`];
    case "offline":
      return [holdup.agent.name, `It is offline, with ${counted(holdup.conversations, "conversation")} waiting.`];
  }
}

function stuck(screen: Screen, report: MorningReport): string[] {
  const holdups = listed(report.holdups, (holdup) => {
    const [name, why] = describe(holdup);
    return [tableRow(screen, 2, name, ""), ...wrap(screen, 4, why)];
  });
  return [...holdups, ...listed(report.stuck, (item) => stuckItem(screen, item))];
}

function cost(screen: Screen, { cost: { byIdea, byAgent, byDay, running } }: MorningReport): string[] {
  function table<Row extends Spent>(heading: string, top: Top<Row>, name: (row: Row) => string): string[] {
    return [`  ${heading}`, ...listed(top, (row) => [tableRow(screen, 4, name(row), formatCost(row.usage))], ROWS, 4)];
  }
  const days = { rows: byDay.toReversed(), total: byDay.length };
  const soFar = hasCost(running.usage) ? `, with ${formatCost(running.usage)} so far` : "";
  return [
    ...(byIdea.total > 0 ? table("By idea", byIdea, nameOf) : []),
    // A single agent or day would only repeat the total.
    ...(byAgent.total > 1 ? table("By agent", byAgent, ({ agent }) => agent.name) : []),
    ...(days.total > 1 ? table("By day (UTC)", days, ({ day }) => day) : []),
    ...(running.jobs > 0 ? wrap(screen, 2, `Not counted yet: ${counted(running.jobs, "running job")}${soFar}.`) : []),
  ];
}

export function reportLines(report: MorningReport, screen: Screen, url: string): string[] {
  const { since, readyToShip, timeline } = report;
  // A figure at the far edge of a wide terminal is hard to match with its name.
  const page = { ...screen, width: Math.min(screen.width, 100) };
  const allStuck = report.stuck.total + report.holdups.total;
  const sections: [heading: string, lines: string[]][] = [
    [`Merged: ${counted(report.merged.tasks, "task")}`, merged(page, report)],
    [`Ready to ship: ${readyToShip.total}`, listed(readyToShip, (item) => [tableRow(page, 2, titleOf(item), "")])],
    [`Stuck: ${allStuck}`, stuck(page, report)],
    [`Cost: ${formatCost(report.cost.usage)} in ${counted(report.cost.jobs, "job")}`, cost(page, report)],
    ["Where the time went", timeline ? chartLines(screen, timeline) : []],
  ];
  const told = sections.filter(([, lines]) => lines.length > 0);
  if (told.length === 0) return wrap(screen, 0, `Nothing has happened since ${formatTime(since)}, and nothing waits.`);
  const headline = (text: string): string[] => wrap(screen, 0, text).map((line) => paint(screen, "bold", line));
  const summary = `${report.merged.tasks} merged, ${readyToShip.total} to ship, ${allStuck} stuck`;
  return [
    ...headline(`Since ${formatTime(since)}`),
    ...told.flatMap(([heading, lines]) => ["", ...headline(heading), ...lines]),
    "",
    // The top of a long report has scrolled away.
    ...headline(`${summary}, ${formatCost(report.cost.usage)}`),
    `${url}/inbox/report`,
  ];
}
