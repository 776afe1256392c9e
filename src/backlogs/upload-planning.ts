import type { ImportedComment } from "../contract/backlog.ts";
import { pick } from "../contract/collections.ts";
import type { Planning, PlanningLinks, PlanningRows } from "../contract/imported-planning.ts";
import { numberIn } from "./chorus.ts";
import { type PlannedPlanning, recordsOf } from "./plan-planning.ts";

/** Sends rows in batches, and resolves to the uuids of the records among them. */
type AddPlanning = <Part extends keyof PlanningRows>(part: Part, rows: PlanningRows[Part]) => Promise<string[]>;

/** From a record's uuid in the file to its uuid here. One that is in neither has none. */
export type UuidHere = (uuid: string | null | undefined) => string | undefined;

/** How many rows `uploadPlanning` sends. */
export function planningRowCount({ ideas, proposals, documents }: Planning): number {
  const lists = [
    ...ideas.flatMap(({ rounds, references }) => [rounds, references]),
    ...proposals.flatMap(({ documentDrafts, taskDrafts, references }) => [documentDrafts, taskDrafts, references]),
  ];
  return [ideas, proposals, documents, ...lists].reduce((total, { length }) => total + length, 0);
}

/** Sends all but the comments, which go with those of the tasks. */
export async function uploadPlanning({ fresh, existing }: PlannedPlanning, add: AddPlanning): Promise<UuidHere> {
  const { ideas, proposals, documents } = fresh;
  const uuids = new Map(existing);
  const here: UuidHere = (uuid) => (uuid ? uuids.get(uuid) : undefined);
  const own = ({ uuid }: { uuid: string }): string => here(uuid) ?? "";
  const note = (records: { uuid: string }[], given: string[]): void => {
    for (const [index, { uuid }] of records.entries()) uuids.set(uuid, given[index] ?? "");
  };

  // Proposals come first, since they are what an agent is most likely to be refused.
  const proposalRows = proposals.map(
    (proposal) =>
      ({
        id: proposal.uuid,
        ...pick(proposal, "title", "description", "reviewNote", "inputType", "createdAt"),
        status: proposal.status === "pending" ? "draft" : proposal.status,
      }) satisfies PlanningRows["proposals"][number],
  );
  note(proposals, await add("proposals", proposalRows));
  await add(
    "documentDrafts",
    proposals.flatMap((one) => one.documentDrafts.map((draft) => ({ ...draft, proposalUuid: own(one) }))),
  );
  await add(
    "taskDrafts",
    proposals.flatMap((one) => one.taskDrafts.map((draft) => ({ ...draft, proposalUuid: own(one) }))),
  );

  const ideaRows = ideas.map((idea) => ({
    id: idea.uuid,
    ...pick(idea, "title", "content", "depth", "isContainer", "createdAt"),
    number: numberIn(idea.key),
    isElaborated: idea.status === "elaborated",
  }));
  note(ideas, await add("ideas", ideaRows));
  await add(
    "rounds",
    ideas.flatMap((idea) => idea.rounds.map((round) => ({ ...round, ideaUuid: own(idea) }))),
  );
  await add(
    "references",
    [...ideas, ...proposals].flatMap((one) => one.references.map((link) => ({ ...link, targetUuid: own(one) }))),
  );

  const documentRows = documents.map((document) => ({
    id: document.uuid,
    ...pick(document, "type", "title", "content", "draftId", "createdAt"),
    proposalUuid: here(document.proposalUuid) ?? null,
  }));
  note(documents, await add("documents", documentRows));
  return here;
}

export function planningComments(planning: Planning, here: UuidHere): ImportedComment[] {
  return recordsOf(planning).flatMap(({ uuid, comments }) =>
    comments.map((comment) => ({ ...comment, targetUuid: here(uuid) ?? "" })),
  );
}

export function planningLinks({ ideas, proposals }: Planning, here: UuidHere): PlanningLinks {
  return {
    parents: ideas.flatMap((idea) => {
      const [ideaUuid, parentUuid] = [here(idea.uuid), here(idea.parentUuid)];
      return ideaUuid && parentUuid ? { ideaUuid, parentUuid } : [];
    }),
    inputs: proposals.map(({ uuid, inputUuids }) => ({
      proposalUuid: here(uuid) ?? "",
      inputUuids: inputUuids.flatMap((input) => here(input) ?? []),
    })),
  };
}
