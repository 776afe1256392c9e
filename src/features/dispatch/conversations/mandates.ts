import { type SqlBool, sql } from "kysely";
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
import { isBudgetSpent, setIdeaBudget, tokenBudget, usdBudget } from "../limits/budgets.ts";
import { resumeUnderNewMandate } from "./owner-controls.ts";
import { isOpenToCompany } from "./waiting-wakes.ts";

interface Outlook {
  online: boolean;
  /** What the wake waits for besides its turn in the queue. */
  waitsFor: "consent" | "resume" | "budget" | "host" | null;
}

/** A request by the agent's owner also lifts a pause. */
async function requestWork(context: Context, agentUuid: string, ideaUuid: string, budget?: Budget): Promise<Outlook> {
  const { db, caller } = context;
  const agent = sql.ref<string>("actors.uuid");
  const paused = sub
    .selectFrom("conversations")
    .where((eb) => eb.and({ agentUuid, entityUuid: ideaUuid }))
    .where("pauseReason", "!=", "token_budget");
  const state = await db
    .selectFrom("actors")
    .select((eb) => [
      "ownerUuid",
      isOnline(agent).as("online"),
      isOpenToCompany(agent).as("open"),
      isBudgetSpent(agent).as("spent"),
      eb.exists(paused).as("paused"),
    ])
    .where("uuid", "=", agentUuid)
    .executeTakeFirstOrThrow();

  const isOwner = state.ownerUuid === caller.uuid;
  if (isOwner) await resumeUnderNewMandate(context, agentUuid, ideaUuid);
  await setIdeaBudget(context, ideaUuid, budget, isOwner);
  const firstMatch: [SqlBool, Outlook["waitsFor"]][] = [
    [!isOwner && !state.open, "consent"],
    [!isOwner && state.paused, "resume"],
    [state.spent, "budget"],
    [!state.online, "host"],
  ];
  return { online: state.online, waitsFor: firstMatch.find(([applies]) => applies)?.[1] ?? null };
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
      budget: z
        .object({ usd: usdBudget.optional(), tokens: tokenBudget.optional() })
        .optional()
        .describe("The most that agents may spend on the idea from now on, in US dollars or in tokens."),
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
        ...(await requestWork(context, agent, uuid, budget)),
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
