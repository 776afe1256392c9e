import { sql } from "kysely";
import { countOf, sub } from "../../db/sql.ts";

const project = sql.ref<string>("projects.uuid");
const ideas = sub.selectFrom("ideas").where("ideas.projectUuid", "=", project);
const proposals = sub.selectFrom("proposals").where("proposals.projectUuid", "=", project);
const tasks = sub.selectFrom("tasks").where("tasks.projectUuid", "=", project);

/** Totals for a query over `projects`, as the list of projects shows them. */
export const countInProject = {
  ideas: countOf(ideas),
  documents: countOf(sub.selectFrom("documents").where("documents.projectUuid", "=", project)),
  tasks: countOf(tasks),
  proposals: countOf(proposals),
  completedTasks: countOf(tasks.where("tasks.status", "=", "done")),
  closedTasks: countOf(tasks.where("tasks.status", "=", "closed")),
};

export const openIdeas = countOf(ideas.where("ideas.status", "=", "open"));
export const activeProposals = countOf(proposals.where("proposals.status", "in", ["draft", "pending"]));
