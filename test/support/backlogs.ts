import { planImport } from "../../src/backlogs/plan.ts";
import { fetchEarlierImports, uploadImport } from "../../src/backlogs/upload.ts";

/** An item as a reader gives it: open, and with nothing but its title unless `fields` says otherwise. */
export function item(id: string, title: string, fields: object = {}) {
  return {
    id,
    title,
    description: "",
    details: [],
    status: "open",
    criteria: [],
    comments: [],
    dependsOn: [],
    ...fields,
  };
}

export function backlogOf(items: object[], kind = "jira") {
  return { kind, items, remarks: [] };
}

export async function planFor({ api }, projectUuid: string, backlog) {
  return planImport(backlog, await fetchEarlierImports(api, projectUuid, backlog));
}

/** Imports as a person or an agent, and resolves to the plan with the server's result. */
export async function importAs(caller, projectUuid: string, backlog) {
  const plan = await planFor(caller, projectUuid, backlog);
  return { ...plan, ...(await uploadImport(caller.api, projectUuid, plan)) };
}
