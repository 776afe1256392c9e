import { pendingProposal, taskNumbered } from "./backlog.ts";
import { type Figure, median, millisecondsOf, times, under } from "./figures.ts";
import type { Server } from "./server.ts";

const RUNS = 3;

/** Each task waits for the two before it. */
async function timeApproval(server: Server, projectUuid: string, size: number): Promise<number> {
  const drafts = Array.from({ length: size }, (_, index) => ({
    ...taskNumbered(index + 5),
    uuid: `task-${index}`,
    dependsOnDraftUuids: [index - 1, index - 2].filter((other) => other >= 0).map((other) => `task-${other}`),
  }));
  const runs: number[] = [];
  for (let run = 0; run < RUNS; run++) {
    const proposalUuid = await pendingProposal(server, projectUuid, drafts);
    runs.push(await millisecondsOf(() => server.asPerson("approveProposal", { proposalUuid })));
  }
  return median(runs);
}

export async function measureApproval(server: Server): Promise<Figure[]> {
  const { uuid: projectUuid } = await server.asPerson("createProject", { name: "Plans" });
  const small = await timeApproval(server, projectUuid, 125);
  const large = await timeApproval(server, projectUuid, 500);
  return [
    under("Approving 500 tasks", large, 1000, "ms"),
    // Linear is 4, and quadratic 16.
    times("Approving 500 against 125", large, small, 5, "a quarter of the tasks"),
  ];
}
