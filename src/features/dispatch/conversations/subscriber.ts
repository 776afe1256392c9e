import { applyRule } from "../../../core/events.ts";
import type { Context } from "../../../core/operation.ts";
import type { Subscriber } from "../../../core/transaction.ts";
import { prepared, type Slots } from "../../../db/prepared.ts";
import { ideasBehind } from "../../ideas/building.ts";
import { carryChain } from "../limits/loops.ts";
import { type BuiltIdea, WAKES } from "../rules.ts";
import { type NewWake, storeWakes } from "./wakes.ts";

const builtIdeas = prepared((db, { proposalUuid }: Slots<{ proposalUuid: string }>) =>
  db
    .selectFrom(ideasBehind(proposalUuid).select(["ideas.uuid", "ideas.assigneeUuid"]).as("idea"))
    .leftJoin("conversations", (join) =>
      join.onRef("agentUuid", "=", "assigneeUuid").onRef("entityUuid", "=", "idea.uuid").on("mandate", "is not", null),
    )
    .select(["idea.uuid", "assigneeUuid", "agentUuid as developerUuid"]),
);

/** Asks once for each proposal, however many of its tasks a call touched. */
function ideaFinder({ db }: Context): (proposalUuid?: string | null) => Promise<BuiltIdea[]> {
  const known = new Map<string, BuiltIdea[]>();
  return async (proposalUuid) => {
    if (!proposalUuid) return [];
    const ideas = known.get(proposalUuid) ?? (await builtIdeas.rows(db, { proposalUuid }));
    known.set(proposalUuid, ideas);
    return ideas;
  };
}

/** Wakes the agents that the rules name, whatever notifications they have switched off. */
export const waker: Subscriber = {
  async handle(context, events) {
    const { caller } = context;
    await carryChain(context, events);
    const ideasOf = ideaFinder(context);
    const wakes = new Map<string, NewWake>();
    for (const event of events) {
      const cause = applyRule(WAKES, event, caller);
      if (!cause) continue;
      const { action, subject, to, message } = cause;
      for (const agentUuid of typeof to === "function" ? to(await ideasOf(subject.proposalUuid)) : to) {
        // A job is a session apart, of which the agent's conversation knows nothing.
        const isOwnDoing = agentUuid === caller.uuid && !caller.job && action !== "task_lease_lapsed";
        if (!agentUuid || isOwnDoing) continue;
        const wake = { agentUuid, action, entityType: subject.type, entityUuid: subject.uuid, message };
        wakes.set(`${agentUuid}/${subject.uuid}/${action}`, wake);
      }
    }
    await storeWakes(context, [...wakes.values()]);
  },
};
