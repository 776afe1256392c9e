import type { ImportedStatus } from "../contract/backlog.ts";
import { PRIORITIES, type Priority } from "../contract/vocabulary.ts";
import type { BacklogItem, Detail } from "./backlog.ts";
import { commentOf, labelOf, nameIn, plainText, UnreadFields } from "./fields.ts";
import { Findings } from "./findings.ts";
import { isFields } from "./json.ts";
import { linesOf } from "./markdown-lines.ts";
import { splitCriteria } from "./sections.ts";
import type { Reader } from "./source-file.ts";
import { priorityOf, statusOf } from "./words.ts";

const NOISE = ["id", "nodeid", "closed", "subissuessummary"];

/** Their values are objects, of which a person wants only the name. */
const NAMED = ["author", "assignees", "milestone", "issueType", "closedByPullRequestsReferences", "repository"];

/** `gh issue list` stops here unless it is given `--limit`. */
const DEFAULT_LIMIT = 30;

const ISSUE_URL = /^https?:\/\/[^/]+\/([^/]+\/[^/]+)\/(issues|pull)\/(\d+)/;
const PRIORITY_WORD = /\b(priority|prio|pri)\b|优先级|優先度/i;
const BLOCKED_BY = /^[-*_\s]*(?:blocked by|depends on)[*_:\s]+(#\d+(?:(?:[\s,&]|and)+#\d+)*)/i;

interface Issue {
  repository?: string;
  number?: number;
  url?: string;
  isPullRequest: boolean;
}

function identify(fields: UnreadFields): Issue {
  const url = fields.text("htmlurl") || fields.text("url") || undefined;
  const [, repository, sort, inUrl] = ISSUE_URL.exec(url ?? "") ?? [];
  const number = Number(fields.text("number").replace("#", "") || inUrl) || undefined;
  return { repository, number, url, isPullRequest: sort === "pull" };
}

/** A list of linked issues comes as `{ nodes, totalCount }`. */
function linked(fields: UnreadFields, key: string, own: Issue, findings: Findings): string[] {
  const records = fields.list(key).flatMap((value) => {
    if (!isFields(value) || !Array.isArray(value.nodes)) return [value];
    if (Number(value.totalCount) > value.nodes.length) findings.add("links_cut_short", { item: `#${own.number}` });
    return value.nodes;
  });
  return records.map((record) => {
    const { repository, number } = identify(new UnreadFields(isFields(record) ? record : { number: record }));
    const isElsewhere = repository && own.repository && repository !== own.repository;
    return number ? `${isElsewhere ? repository : ""}#${number}` : nameIn(record);
  });
}

function blockersInText(body: string): string[] {
  return linesOf(body).flatMap(
    ({ text, isLiteral }) => (!isLiteral && BLOCKED_BY.exec(text)?.[1]?.match(/#\d+/g)) || [],
  );
}

/** A bare "minor" or "low" may be about a version or an effort, so it takes the word "priority" to count. */
function priorityIn(labels: string[]): Priority | undefined {
  const said = labels.map((label) => {
    const words = PRIORITY_WORD.test(label)
      ? [label.replace(PRIORITY_WORD, ""), ...label.split(/[^\p{L}\d]+/u)]
      : [/^\W*(?:p[0-4]\b|(?:urgent|critical|blocker)\W*$)/i.exec(label)?.[0] ?? ""];
    return words.map(priorityOf).find(Boolean);
  });
  return PRIORITIES.findLast((priority) => said.includes(priority));
}

function statusIn(fields: UnreadFields, labels: string[], details: Detail[], findings: Findings): ImportedStatus {
  if (!fields.has("state", "closed", "closedat", "statereason")) findings.count("no_state");
  const reason = statusOf(plainText(fields.peek("statereason")));
  // Older versions of gh give an open issue the year 1 as its `closedAt`.
  if (plainText(fields.peek("closedat")).startsWith("0001")) fields.take("closedat");
  const isClosed = fields.peek("closed") ?? (fields.peek("closedat") || (reason && reason !== "open"));
  const status = findings.status(fields.text("state") || (isClosed ? "closed" : ""), details);
  const isGivenUp = reason === "closed" || labels.some((label) => /^(wontfix|duplicate|invalid)$/i.test(label));
  return status === "done" && isGivenUp ? "closed" : status;
}

function reactionsOf(fields: UnreadFields): string {
  const groups = fields.list("reactiongroups").filter(isFields);
  return groups
    .flatMap(({ content, users }) => (isFields(users) && users.totalCount ? `${content} ${users.totalCount}` : []))
    .join(", ");
}

function itemOf(fields: UnreadFields, issue: Issue, position: number, findings: Findings): BacklogItem {
  const labels = fields.list("labels").map(nameIn);
  const details: Detail[] = [
    ["Labels", labels.join(", ")],
    ...NAMED.map((name): Detail => [labelOf(name), nameIn(fields.take(name.toLowerCase()))]),
    ["Reactions", reactionsOf(fields)],
  ];
  const priority = priorityIn(labels);
  const unknown = priority ? undefined : labels.find((label) => PRIORITY_WORD.test(label));
  if (unknown) findings.count("unknown_priority", { priority: unknown });
  const body = fields.text("body");
  const inText = blockersInText(body);
  if (inText.length > 0) findings.count("blockers_in_text");
  const lastingId = issue.number ? `#${issue.number}` : fields.text("id");
  return {
    id: lastingId || `issue ${position}`,
    ...(!lastingId && { isPosition: true }),
    list: issue.repository,
    number: issue.number,
    title: fields.text("title"),
    ...splitCriteria(body),
    status: statusIn(fields, labels, details, findings),
    priority,
    comments: typeof fields.peek("comments") === "number" ? [] : fields.list("comments").map(commentOf),
    dependsOn: [...new Set([...linked(fields, "blockedby", issue, findings), ...inText])],
    blocks: linked(fields, "blocking", issue, findings),
    parent: linked(fields, "parent", issue, findings)[0],
    url: issue.url,
    createdAt: fields.instant("createdat"),
    details: [...details.filter(([, value]) => value), ...fields.details(NOISE)],
  };
}

/** A file may list sub-issues without `parent`. One that is not in the file is still waited for, and so reported. */
function adopt(children: Map<BacklogItem, string[]>): void {
  const byId = new Map([...children.keys()].map((item) => [`${item.list} ${item.id}`, item]));
  for (const [parent, ids] of children) {
    for (const id of ids) {
      const child = byId.get(`${parent.list} ${id}`);
      if (child) child.parent ??= parent.id;
      else parent.dependsOn.push(id);
    }
  }
}

function isIssue(fields: UnreadFields): boolean {
  return fields.has("number", "title", "body") || ISSUE_URL.test(plainText(fields.peek("url")));
}

export const githubReader: Reader = {
  kind: "github",
  syntax: "json",
  // These are another tool's names for what GitHub calls `state` and `body`.
  recognises: ({ records }) =>
    records.some(({ value }) => {
      const fields = new UnreadFields(value);
      return isIssue(fields) && !fields.has("status", "description");
    }),
  read(files) {
    const findings = new Findings();
    const children = new Map<BacklogItem, string[]>();
    for (const { path, records } of files) {
      if (records.length === DEFAULT_LIMIT) findings.add("default_limit", { file: path, limit: DEFAULT_LIMIT });
      for (const { position, value } of records) {
        const fields = new UnreadFields(value);
        if (!isIssue(fields)) {
          findings.add("record_skipped", { file: path, position });
          continue;
        }
        const issue = identify(fields);
        const subIssues = linked(fields, "subissues", issue, findings);
        if (issue.isPullRequest) findings.add("not_work", { item: `#${issue.number}`, sort: "pull request" });
        else children.set(itemOf(fields, issue, children.size + 1, findings), subIssues);
      }
    }
    adopt(children);
    return { items: [...children.keys()], remarks: findings.remarks() };
  },
};
