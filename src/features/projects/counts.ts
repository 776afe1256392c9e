import { sql } from "kysely";
import { countOf, sub } from "../../db/sql.ts";

const project = sql.ref<string>("projects.uuid");
const ideas = sub.selectFrom("ideas").where("ideas.projectUuid", "=", project);
const proposals = sub.selectFrom("proposals").where("proposals.projectUuid", "=", project);
const tasks = sub.selectFrom("tasks").where("tasks.projectUuid", "=", project);

/** Totals for a query over `projects`. */
export const countInProject = {
  ideas: countOf(ideas),
  openIdeas: countOf(ideas.where("ideas.status", "=", "open")),
  proposals: countOf(proposals),
  activeProposals: countOf(proposals.where("proposals.status", "in", ["draft", "pending"])),
  documents: countOf(sub.selectFrom("documents").where("documents.projectUuid", "=", project)),
  tasks: countOf(tasks),
  completedTasks: countOf(tasks.where("tasks.status", "=", "done")),
  closedTasks: countOf(tasks.where("tasks.status", "=", "closed")),
};
