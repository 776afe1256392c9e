import type { Endpoint } from "../client/http.ts";
import { rest } from "../client/rest.ts";
import { uuidsOf } from "../contract/collections.ts";
import { type Permission, PRESETS, REVIEWER_PERMISSIONS } from "../contract/permissions.ts";
import { TAKE_OVER } from "./planner.ts";
import type { Reply } from "./reply.ts";
import { firstTimes, spotlight, tell } from "./terminal.ts";

/** The scripted agents, and who takes over when the visitor revokes one's key or deletes it. */

export interface Agent {
  uuid: string;
  name: string;
  key: string;
  keyUuid: string;
  /** Whether it plans and builds. The other only reviews. */
  builds: boolean;
}

export const KEY_REFUSED = "Its key no longer works.";

const ROLES: Record<string, Permission[]> = {
  "Agent A": PRESETS.pm_agent,
  "Agent B": PRESETS.pm_agent,
  Reviewer: [...REVIEWER_PERMISSIONS, "proposal:admin"],
};

export class Cast {
  readonly #lost = new Set<string>();
  readonly #isFirstTime = firstTimes();
  /** The agent that the idea was last seen with. Deleting an agent leaves no trace of that on the idea. */
  #holderUuid: string | undefined;

  private constructor(
    private readonly visitor: Endpoint,
    private readonly ideaUuid: string,
    readonly agents: Agent[],
  ) {}

  /** Makes the agents, and gives the idea to the first. */
  static async hire(visitor: Endpoint, ideaUuid: string): Promise<Cast> {
    const agents: Agent[] = [];
    for (const [role, permissions] of Object.entries(ROLES)) {
      const name = `${role} (scripted)`;
      const { uuid } = await rest<Reply<"createAgent">>(visitor, "POST", "/agents", { body: { name, permissions } });
      const { key, uuid: keyUuid } = await rest<Reply<"createApiKey">>(visitor, "POST", "/api-keys", {
        body: { agentUuid: uuid },
      });
      agents.push({ uuid, name, key, keyUuid, builds: permissions.includes("task:write") });
    }
    const cast = new Cast(visitor, ideaUuid, agents);
    await cast.#assignIdea();
    return cast;
  }

  get #builder(): Agent | undefined {
    return this.agents.find(({ uuid, builds }) => builds && !this.#lost.has(uuid));
  }

  /** Says, once, that the agent works no more, and who does in its place. */
  lose(agent: Agent, cause: string): void {
    if (this.#lost.has(agent.uuid)) return;
    this.#lost.add(agent.uuid);
    const builder = this.#builder;
    const instead = agent.builds ? `${builder?.name} takes over.` : "You verify each task yourself, in the Inbox.";
    const next = builder
      ? instead
      : "No agent is left that can build. Look around, or press Ctrl-C and run chorus demo again.";
    spotlight("yellow", "Stopped", `${agent.name} has stopped. ${cause}`, next);
  }

  /** An idle daemon learns only at its next heartbeat that its key is refused, which is too late for a visitor. */
  async noticeLosses(): Promise<void> {
    const query = { pageSize: 100 };
    const known = await rest<Reply<"listAgents">["rows"]>(this.visitor, "GET", "/agents", { query });
    const liveKeys = uuidsOf(known.flatMap(({ keys }) => keys).filter(({ revokedAt }) => !revokedAt));
    for (const agent of this.agents) if (!liveKeys.includes(agent.keyUuid)) this.lose(agent, KEY_REFUSED);
  }

  /** Chorus passes a lost agent's tasks on by itself. Its idea needs a person, so the demo acts for the visitor. */
  async coverFor(idea: Reply<"getIdea">): Promise<void> {
    this.#holderUuid = idea.assignee?.uuid ?? this.#holderUuid;
    const builder = this.#builder;
    if (this.#lost.size === 0 || !builder) return;
    if (this.#lost.has(this.#holderUuid ?? "") && idea.derivedStatus !== "done") {
      await this.#assignIdea();
      return tell("Handed on", `The idea is now with ${builder.name}.`);
    }
    // A proposal that is sent back wakes only its author.
    const draft = idea.proposals.find(({ status }) => status === "draft");
    if (!draft) return;
    const { createdBy, submission } = await rest<Reply<"getProposal">>(this.visitor, "GET", `/proposals/${draft.uuid}`);
    if (!this.#lost.has(createdBy?.uuid ?? "") || !this.#isFirstTime(`${draft.uuid} ${submission}`)) return;
    const body = { entityType: "proposal", entityUuid: draft.uuid, text: TAKE_OVER };
    await rest(this.visitor, "POST", `/agents/${builder.uuid}/instructions`, { body });
  }

  async #assignIdea(): Promise<void> {
    this.#holderUuid = this.#builder?.uuid;
    const body = { assigneeType: "agent", assigneeUuid: this.#holderUuid };
    await rest(this.visitor, "POST", `/ideas/${this.ideaUuid}/assign`, { body });
  }
}
