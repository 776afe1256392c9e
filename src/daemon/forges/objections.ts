import { MAX_CHECK_OUTPUT } from "../../contract/delivery.ts";
import type { Objection } from "../../contract/shipping.ts";
import { clip, storable } from "../../contract/text.ts";

const MAX_SOURCE = 200;

/** A review that approves, requests changes or was dismissed. One that only comments changes nothing that stands. */
export interface Verdict {
  id: number;
  reviewer: string;
  requestsChanges: boolean;
  body: string;
  url: string;
}

export interface LineComment {
  path: string;
  line?: number | null;
  body: string;
}

/** Of verdicts in the order in which they were given, the requests for changes that no later one replaced. */
export function standingRequests(verdicts: Verdict[]): Verdict[] {
  const latest = new Map(verdicts.map((verdict) => [verdict.reviewer, verdict]));
  return [...latest.values()].filter(({ requestsChanges }) => requestsChanges);
}

function textOf(paragraphs: (string | null | undefined)[], comments: LineComment[]): string {
  const onLines = comments.map(({ path, line, body }) => `${path}${line ? `:${line}` : ""}: ${body}`);
  const text = [...paragraphs, ...onLines].flatMap((paragraph) => paragraph?.trim() || []).join("\n\n");
  return storable(clip(text.replaceAll("\r\n", "\n"), MAX_CHECK_OUTPUT));
}

/** Whoever reports a check chooses its address, and a page will link to it. */
function webAddress(url: string | null, base: string): string | null {
  const parsed = url ? URL.parse(url, base) : null;
  return parsed && /^https?:$/.test(parsed.protocol) ? parsed.href : null;
}

export function changesRequested({ id, reviewer, body, url }: Verdict, comments: LineComment[]): Objection {
  const text = textOf([body], comments);
  return { id: `review-${id}`, kind: "changes_requested", source: reviewer, text, url: webAddress(url, url) };
}

export interface FailedCheck {
  id: string;
  name: string;
  report: (string | null | undefined)[];
  annotations?: LineComment[];
  /** It may be relative to the pull request's. */
  url: string | null;
}

export function ciFailed({ id, name, report, annotations = [], url }: FailedCheck, pullRequestUrl: string): Objection {
  const source = storable(clip(name, MAX_SOURCE));
  return { id, kind: "ci_failed", source, text: textOf(report, annotations), url: webAddress(url, pullRequestUrl) };
}
