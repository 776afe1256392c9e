import type { InfiniteData, QueryKey } from "@tanstack/react-query";
import { type Kind, type Named, RULES, type Rule } from "./rules.ts";

/** One thing that a stream told of. A change frame is one. */
export interface Change {
  entityType?: Kind;
  entityUuid?: string;
  projectUuid?: string | null;
}

type Fields = Record<string, string | undefined>;

/** An entry of the cache. Its data is the operation's result, or `pages` of results. */
interface Read {
  queryKey: QueryKey;
  state: { data: unknown };
}

/** A query that is no operation's read, such as one of the sign-in pages', has no rule and never goes stale. */
function ruleOf([name]: QueryKey): Rule<Fields, unknown> {
  return (RULES as Record<string, Rule<Fields, unknown>>)[name as string] ?? {};
}

/** The uuid of the record that a read is about. */
export function subjectOf(key: QueryKey): string | undefined {
  const { about } = ruleOf(key);
  return about && (key[1] as Fields | null)?.[about];
}

function uuidsIn(named: Named): string[] {
  if (Array.isArray(named)) return named.flatMap(uuidsIn);
  return named ? [typeof named === "string" ? named : named.uuid] : [];
}

/** Until a result has said which project a read is in, the kinds that it follows count in every project. */
export function isStale({ queryKey, state: { data } }: Read, changes: Change[]): boolean {
  const { about, follows, project, shows } = ruleOf(queryKey);
  const subject = subjectOf(queryKey);
  const results = data ? ((data as Partial<InfiniteData<unknown>>).pages ?? [data]) : [];
  const [scope] = uuidsIn(about === "projectUuid" ? subject : results.map((result) => project?.(result)));
  const named = new Set<unknown>(uuidsIn([subject, scope, results.map((result) => shows?.(result))]));
  return changes.some(
    ({ entityType, entityUuid, projectUuid }) =>
      named.has(entityUuid) ||
      (follows?.includes(entityType as Kind) && (!scope || !projectUuid || scope === projectUuid)),
  );
}
