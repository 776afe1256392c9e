import { type Expression, type RawBuilder, sql } from "kysely";
import type { ReportTopic } from "../../../contract/morning.ts";

/** From `since` up to, but not including, `until`. So what happens at one moment is in one of two adjoining periods. */
export interface Period {
  since: string;
  until: string;
}

export function isWithin(time: Expression<string | null>, { since, until }: Period): RawBuilder<boolean> {
  return sql`(${time} >= ${since} and ${time} < ${until})`;
}

/** For a query over `projects`, to which `ideas as idea` is joined where there is one. */
export const TOPIC_FIELDS = [
  sql<ReportTopic["ideaUuid"]>`idea.uuid`.as("ideaUuid"),
  sql<ReportTopic["ideaKey"]>`idea.key`.as("ideaKey"),
  sql<string>`coalesce(idea.title, projects.name)`.as("title"),
  sql<string>`projects.uuid`.as("projectUuid"),
  sql<string>`projects.name`.as("projectName"),
] as const;
