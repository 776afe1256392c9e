import { type ImportPlan, planImport } from "../../backlogs/plan.ts";
import { readBacklog } from "../../backlogs/read.ts";
import { BacklogError } from "../../backlogs/remarks.ts";
import { fetchEarlierImports, uploadImport } from "../../backlogs/upload.ts";
import type { SavedAgent } from "../../client/config.ts";
import { type Connection, type ConnectionFlags, resolveConnection } from "../../client/connection.ts";
import { isRefusedByChorus, ToolFailure } from "../../client/errors.ts";
import { whoAmI } from "../../client/identity.ts";
import type { BacklogKind } from "../../contract/backlog.ts";
import { oneLine } from "../../contract/names.ts";
import { count, progress, say } from "../progress.ts";
import { stopRequest } from "../signals.ts";
import { importApi } from "./api.ts";
import { loadFiles } from "./files.ts";
import { counted, summaryLines } from "./summary.ts";

interface Flags extends ConnectionFlags {
  project: string;
  from?: BacklogKind;
  dryRun?: boolean;
}

/** Who allows the done and closed items: the agent, or else the reviewer that is saved with it. */
async function verifierFor(
  connection: Connection & { saved?: SavedAgent },
  { summary }: ImportPlan,
): Promise<Connection> {
  const finished = summary.done + summary.closed;
  if (finished === 0) return connection;
  const { name, permissions } = await whoAmI(connection);
  if (permissions.includes("task:admin")) return connection;
  const reviewer = connection.saved?.reviewer;
  if (reviewer) {
    say(oneLine(`Done and closed items take task:admin, so ${reviewer.name}, the saved reviewer, allows them.`));
    return { url: reviewer.url, key: reviewer.key };
  }
  throw new ToolFailure(
    `Done and closed items (${count(finished)} here) take task:admin, which ${name} lacks. Use the key of an agent that has it, or Import on the project's Tasks page.`,
  );
}

async function run(path: string, { project, from, dryRun, ...flags }: Flags): Promise<void> {
  const connection = resolveConnection({ ...flags, folder: process.cwd() });
  const backlog = readBacklog(await loadFiles(path), from);
  const earlier = await fetchEarlierImports(importApi(connection), project, backlog);
  const plan = planImport(backlog, earlier);
  console.log(`${summaryLines(plan).join("\n")}\n`);
  if (plan.summary.fresh === 0) return console.log("There is nothing new to import.");
  if (earlier.autoBuild && plan.summary.open > 0)
    console.log("This project has autoBuild on, so workers start on the open tasks as soon as they are imported.");
  const verifier = await verifierFor(connection, plan);
  if (dryRun) return console.log("This was a dry run, so nothing was imported.");

  const { signal } = stopRequest();
  const uploading = uploadImport(importApi(connection, verifier), project, plan, {
    onProgress: progress("Importing"),
    signal,
  });
  const { taskCount, firstKey, lastKey } = await uploading.catch((error: unknown) => {
    throw error === signal.reason ? new ToolFailure("It was stopped.") : error;
  });
  const { fresh } = plan.summary;
  const keys = firstKey && `: ${firstKey === lastKey ? firstKey : `${firstKey} to ${lastKey}`}`;
  console.log(`Imported ${counted(fresh, fresh === taskCount ? "task" : "item")}${keys ?? ""}.`);
}

/** `chorus import` */
export function importBacklog(path: string, flags: Flags): Promise<void> {
  return run(path, flags).catch((error: unknown) => {
    if (!(isRefusedByChorus(error) || error instanceof BacklogError || error instanceof ToolFailure)) throw error;
    throw new ToolFailure(`chorus: nothing was imported. ${oneLine(error.message)}`);
  });
}
