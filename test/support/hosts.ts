import { randomUUID } from "node:crypto";
import { judgeEach } from "../../src/core/sweeping.ts";
import { secondsFromNow } from "../../src/db/sql.ts";
import { turnSweep } from "../../src/features/dispatch/jobs/sweeper.ts";
import { storeOf } from "../../src/features/subscribers.ts";
import type { Agent } from "./clients.ts";
import { sharedDatabase } from "./database.ts";
import type { World } from "./world.ts";

/** A host of `agent` that does by hand what a daemon would. */
export async function hostOf(agent: Agent, place: object = {}, headers: Record<string, string> = {}) {
  const registration = { client: "claude-code", machine: "laptop", directory: "/repo", ...place };
  const hostUuid: string = (await agent.api.registerHost(registration, headers)).uuid;

  async function take(turnUuid: string = randomUUID()) {
    const { turn } = await agent.api.takeTurn({ hostUuid, turnUuid });
    let reports = 0;
    return (
      turn && {
        ...turn,
        actions: turn.wakes.map((wake) => wake.action),
        report: (fields: object = {}) => agent.api.reportTurn({ turnUuid, number: ++reports, ...fields }),
        end: (outcome = "done", error?: string, more: object = {}) =>
          agent.api.endTurn({ turnUuid, outcome, error, ...more }),
        /** Calls a tool as the turn's client would. */
        call: (tool: string, args: object) => agent.call(`chorus_${tool}`, args, { "x-chorus-turn": turnUuid }),
      }
    );
  }

  /** Takes and ends every turn there is. Returns them. */
  async function drain() {
    const turns = [];
    for (let turn = await take(); turn; turn = await take()) {
      turns.push(turn);
      await turn.end();
    }
    return turns;
  }

  /** The same, as the actions of their wakes. */
  const woken = async (): Promise<string[]> => (await drain()).flatMap((turn) => turn.actions);
  return { hostUuid, take, drain, woken };
}

/** Makes the company's hosts and turns unheard for this long, without sweeping. */
export async function ageHosts(world: World, seconds = 91): Promise<void> {
  for (const table of ["hosts", "turns"] as const)
    await world.db.updateTable(table).set("heardAt", secondsFromNow(-seconds)).execute();
}

/** Lets the usage limits of the company's hosts run out, and sweeps. */
export async function endLimits(world: World): Promise<void> {
  await world.db
    .updateTable("hosts")
    .set("limitedUntil", secondsFromNow(-1))
    .where("limitedUntil", "is not", null)
    .execute();
  await sweepHosts();
}

export async function sweepHosts(): Promise<void> {
  const { db } = await sharedDatabase();
  await judgeEach(storeOf({ db }), await turnSweep.findOverdue(db));
}
