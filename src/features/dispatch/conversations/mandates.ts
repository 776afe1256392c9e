import { sql } from "kysely";
import { z } from "zod";
import type { Budget, Mandate } from "../../../contract/host-protocol.ts";
import { found } from "../../../core/errors.ts";
import { type Context, type Operation, operation } from "../../../core/operation.ts";
import { sub } from "../../../db/sql.ts";
import { assignedAgent, ideaUuid, lockIdea } from "../../ideas/lookup.ts";
import { nudgeRefusals } from "../../ideas/nudge-refusals.ts";
import { withProgress } from "../../ideas/progress.ts";
import { targetOf } from "../../targets.ts";
import { stopsAhead } from "../delivery/waiting.ts";
import { isOnline } from "../hosts/availability.ts";
import { budgetOfPress, setIdeaBudget } from "../limits/budgets.ts";
import { type Obstacle, obstacleTo } from "../limits/obstacles.ts";
import { liftBudget } from "../limits/pauses.ts";
import { resumeUnderNewMandate } from "./pause-controls.ts";
import { isOpenToCompany } from "./waiting-wakes.ts";

interface Outlook {
  online: boolean;
  /** What the wake waits for besides its turn in the queue. */
  waitsFor: "consent" | "resume" | Obstacle | null;
}

/** A request by the agent's owner also lifts a pause. */
async function requestWork(
  context: Context,
  mandate: Mandate,
  agentUuid: string,
  ideaUuid: string,
  budget?: Budget,
): Promise<Outlook> {
  const { db, caller } = context;
  const agent = db.selectFrom("actors").where("uuid", "=", agentUuid);
  const isOwner = (await agent.select("ownerUuid").executeTakeFirstOrThrow()).ownerUuid === caller.uuid;
  await setIdeaBudget(context, ideaUuid, budget, isOwner);
  if (isOwner) {
    await liftBudget(context, ideaUuid);
    await resumeUnderNewMandate(context, agentUuid, ideaUuid);
  }

  const uuid = sql.ref<string>("actors.uuid");
  const paused = sub
    .selectFrom("conversations")
    .where((eb) => eb.and({ agentUuid, entityUuid: ideaUuid }))
    .where("pauseReason", "!=", "token_budget");
  const { online, isOpen, isPaused, obstacle } = await agent
    .select([isOnline(uuid).as("online"), isOpenToCompany(uuid).as("isOpen"), sub.exists(paused).as("isPaused")])
    .select(
      obstacleTo(uuid, sql`${ideaUuid}::uuid`, mandate === "start_development" ? "build" : "conversation").as(
        "obstacle",
      ),
    )
    .executeTakeFirstOrThrow();
  if (!isOwner && !isOpen) return { online, waitsFor: "consent" };
  return { online, waitsFor: isPaused ? "resume" : obstacle };
}

/** A person's request to an idea's agent. It changes no status. */
function nudge(action: Mandate, route: Operation["route"], description: string) {
  return operation({
    route,
    description,
    permission: "people",
    effect: "write",
    input: z.object({
      ideaUuid,
      budget: budgetOfPress.describe(
        "The most that agents may spend on the idea from now on, in US dollars or in tokens.",
      ),
    }),
    async run(context, { ideaUuid: uuid, budget }) {
      const idea = found((await withProgress(context, [await lockIdea(context, uuid)]))[0], "Idea");
      const agentUuid = await assignedAgent(context, idea);
      const refused = nudgeRefusals(agentUuid !== undefined, idea)[action];
      if (refused) throw refused;
      const agent = found(agentUuid, "Agent");
      context.emit({ type: `idea.${action}`, subject: targetOf("idea", idea), agentUuid: agent });
      return {
        uuid,
        agentUuid,
        ...(await requestWork(context, action, agent, uuid, budget)),
        stops: (await stopsAhead(context, idea))[action],
      };
    },
  });
}

export const startDevelopment = nudge(
  "start_development",
  "POST /ideas/:ideaUuid/start-development",
  "Ask the idea's agent to do every remaining task, in dependency order.",
);

export const requestYolo = nudge(
  "yolo_requested",
  "POST /ideas/:ideaUuid/yolo",
  "Ask the idea's agent to carry it from its present stage to done.",
);
