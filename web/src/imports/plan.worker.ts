import { type ImportPlan, planImport, requireImportableSize } from "../../../src/backlogs/plan.ts";
import { readBacklog } from "../../../src/backlogs/read.ts";
import { BacklogError, type Remark } from "../../../src/backlogs/remarks.ts";
import type { BacklogFile } from "../../../src/backlogs/source-file.ts";
import { fetchEarlierImports, type ImportApi } from "../../../src/backlogs/upload.ts";
import type { BacklogKind } from "../../../src/contract/backlog.ts";
import type { Choice } from "./choice.ts";

/** Reads and plans off the page's thread. Only the page calls the server, so the worker asks it for earlier imports. */

export interface PlanRequest {
  projectUuid: string;
  files: Choice["files"];
  /** Without it, the files tell. */
  kind?: BacklogKind;
}

type List = ImportApi["listImportedItems"];

export type PlanMessage =
  { list: Parameters<List>[0] } | { plan: ImportPlan } | { refusal: Remark } | { failure: unknown };

function tell(message: PlanMessage, transfer: MessagePort[] = []): void {
  postMessage(message, { transfer });
}

/** Each call has a channel of its own for the answer, since several may be under way. */
const listImportedItems: List = (list) =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }) => resolve(data);
    tell({ list }, [port2]);
  });

async function plan({ projectUuid, files, kind }: PlanRequest): Promise<ImportPlan> {
  requireImportableSize(files.reduce((bytes, { file }) => bytes + file.size, 0));
  const loaded: BacklogFile[] = [];
  for (const { path, file } of files) loaded.push({ path, bytes: new Uint8Array(await file.arrayBuffer()) });
  const backlog = readBacklog(loaded, kind);
  return planImport(backlog, await fetchEarlierImports({ listImportedItems }, projectUuid, backlog));
}

addEventListener("message", ({ data }: MessageEvent<PlanRequest>) =>
  plan(data).then(
    (made) => tell({ plan: made }),
    (failure: unknown) => tell(failure instanceof BacklogError ? { refusal: failure.remark } : { failure }),
  ),
);
