import type { Caller } from "../../../core/caller.ts";
import type { Context } from "../../../core/operation.ts";
import { signal } from "../../../db/sending.ts";
import type { Db } from "../../../db/tables.ts";
import { agentChanged } from "../../accounts/agents.ts";

export const HOSTS_CHANNEL = "chorus_hosts";

/** For one agent's hosts, or for every host of a company that works in a repository. */
export type Doorbell = ({ agentUuid: string } | { companyUuid: string }) & {
  /** Asks for a report on this turn. Without it, there may be a turn to take. */
  turnUuid?: string;
};

export function ring(db: Db, doorbell: Doorbell): Promise<void> {
  return signal(db, HOSTS_CHANNEL, JSON.stringify(doorbell));
}

type OwnedAgent = Pick<Caller, "uuid" | "ownerUuid">;

/** Tells the pages of the agent's owner to look at it again. By default it is the calling agent. */
export function tellOwner({ caller, emit }: Context, { uuid, ownerUuid }: OwnedAgent = caller): void {
  emit({ type: "agent.dispatch_changed", agentUuid: uuid, ownerUuid });
}

/** Also tells its hosts that there may be a turn to take. */
export function alertAgent(context: Context, agent: OwnedAgent = context.caller): Promise<void> {
  tellOwner(context, agent);
  return ring(context.db, { agentUuid: agent.uuid });
}

/** Tells every open page that the calling agent's state changed, and its owner's to look closer. */
export function announce(context: Context): void {
  agentChanged(context, context.caller.uuid);
  tellOwner(context);
}
