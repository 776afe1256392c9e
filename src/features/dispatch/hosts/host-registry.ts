import { sql } from "kysely";
import { z } from "zod";
import { JOB_KIND_NAMES, MAX_WORKERS, MODEL_KINDS, type RepositoryFacts } from "../../../contract/delivery.ts";
import {
  DEFAULT_CAPACITY,
  type Interruption,
  MAX_MODEL_NAME,
  type RegisteredHost,
} from "../../../contract/host-protocol.ts";
import { requireAgent } from "../../../core/caller.ts";
import { conflict, FOR_PROGRAMS, found, invalid } from "../../../core/errors.ts";
import { listOf, masked, nonBlank, positiveInteger, textUpTo, uuidOf } from "../../../core/fields.ts";
import { type Context, operation } from "../../../core/operation.ts";
import { lockStructure } from "../../../core/transaction.ts";
import { prepared, type Slots } from "../../../db/prepared.ts";
import { later } from "../../../db/sending.ts";
import { anyOf, now } from "../../../db/sql.ts";
import { linkUnasked } from "../../delivery/links.ts";
import { enrolRepository, repositoryFacts } from "../../delivery/repositories.ts";
import type { Host } from "../jobs/job-kind.ts";
import { finishTurn, lockTurn } from "../jobs/turns.ts";
import { announce, ring } from "./doorbell.ts";

export const hostInput = z.object({ hostUuid: uuidOf("Host") });

const lockOwn = prepared((db, { uuid, agentUuid }: Slots<{ uuid: string; agentUuid: string }>) =>
  db.selectFrom("hosts").selectAll().where("uuid", "=", uuid).where("agentUuid", "=", agentUuid).forNoKeyUpdate(),
);

const markHeard = prepared((db, { uuid, keyUuid }: Slots<{ uuid: string; keyUuid: string | null }>) =>
  db.updateTable("hosts").set({ status: "online", heardAt: now, keyUuid }).where("uuid", "=", uuid),
);

function unlessReplaced(row: Host | undefined): Host {
  const host = found(row, "Host");
  if (host.status !== "replaced") return host;
  throw conflict(
    FOR_PROGRAMS,
    `Another ${host.client} host of this agent has started in ${host.directory} on ${host.machine}, and replaces this one. End its clients and exit.`,
  );
}

export async function findHost({ db, caller }: Context, uuid: string): Promise<Host> {
  const own = db
    .selectFrom("hosts")
    .selectAll()
    .where((eb) => eb.and({ uuid, agentUuid: caller.uuid }));
  return unlessReplaced(await own.executeTakeFirst());
}

/** Locks a host of the calling agent, and counts the call as a sign of life. */
export async function hearFrom(context: Context, uuid: string): Promise<Host> {
  const { db, caller } = context;
  const host = unlessReplaced(await lockOwn.first(db, { uuid, agentUuid: caller.uuid }));
  await markHeard.later(db, { uuid, keyUuid: caller.keyUuid ?? host.keyUuid });
  if (host.status === "offline") announce(context);
  return host;
}

/** For hosts that have just been locked and taken out of service. */
async function interruptTurnsOn(context: Context, hosts: { uuid: string }[], reason: Interruption): Promise<void> {
  const running = await context.db
    .selectFrom("turns")
    .select("uuid")
    .where("hostUuid", "=", anyOf(hosts.map(({ uuid }) => uuid)))
    .where("status", "=", "running")
    .orderBy("uuid")
    .forNoKeyUpdate()
    .execute();
  for (const { uuid } of running) {
    const turn = await lockTurn(context, uuid);
    await finishTurn(context, turn, { reason: turn.reason ?? reason });
  }
  announce(context);
  // A replaced host learns of it when it answers, and another may now take what was kept for this place.
  await ring(context.db, { agentUuid: context.caller.uuid });
  await ring(context.db, { companyUuid: context.caller.companyUuid });
}

async function settleIn(context: Context, facts: RepositoryFacts, location: string): Promise<string> {
  await lockStructure(context);
  const { uuid } = await enrolRepository(context, facts, location);
  await linkUnasked(context, uuid, context.projectFilter ?? null);
  return uuid;
}

export const registerHost = operation({
  route: "POST /hosts",
  description:
    "As an agent, announce a host that will run your turns. It replaces any host with the same client, model, machine and directory.",
  permission: null,
  effect: "write",
  input: z.object({
    client: masked(nonBlank(textUpTo(64))),
    model: masked(nonBlank(textUpTo(MAX_MODEL_NAME)))
      .optional()
      .describe("If the host chooses one for its client."),
    machine: masked(nonBlank(textUpTo(255))),
    directory: masked(textUpTo(4096)),
    capacity: positiveInteger
      .max(MAX_WORKERS)
      .default(DEFAULT_CAPACITY)
      .describe("Models at once; 4 by default, and 64 at most."),
    accountUuid: z.uuid().optional().describe("Hosts that give the same one are held together by a usage limit."),
    kinds: listOf(z.enum(JOB_KIND_NAMES), JOB_KIND_NAMES.length).optional().describe("The jobs that it accepts."),
    standsInFor: listOf(z.enum(MODEL_KINDS), MODEL_KINDS.length)
      .optional()
      .describe("The jobs that it skips, except while another host is held by a usage limit."),
    repository: repositoryFacts.optional().describe("Where it runs them."),
    codeReviewRounds: z.int32().min(0).optional().describe("With it, the host reviews whole ideas; 0 for no limit."),
  }),
  async run(
    context,
    { capacity, accountUuid, kinds, standsInFor, repository, codeReviewRounds, model = null, ...where },
  ): Promise<RegisteredHost> {
    requireAgent(context.caller);
    const { db, caller, projectFilter } = context;
    if (Boolean(kinds) !== Boolean(repository))
      throw invalid(FOR_PROGRAMS, "Give both kinds and repository, or neither.");
    const place = { agentUuid: caller.uuid, ...where };
    // The registrations of one agent take turns, so that a place never has two hosts.
    await later(db, sql`select pg_advisory_xact_lock(hashtext(${caller.uuid}))`.compile(db));
    const replaced = await db
      .updateTable("hosts")
      .set({ status: "replaced" })
      .where((eb) => eb.and(place))
      .where("model", "is not distinct from", model)
      .where("status", "!=", "replaced")
      .returning("uuid")
      .execute();
    await interruptTurnsOn(context, replaced, "host_lost");
    const site = repository && {
      clone: repository.clone,
      repositoryUuid: await settleIn(context, repository, `${where.machine}:${where.directory}`),
    };
    const firstHost = db
      .insertInto("wake_settings")
      .values({ agentUuid: caller.uuid, firstHostAt: now })
      .onConflict((existing) =>
        existing.column("agentUuid").doUpdateSet({ firstHostAt: sql`coalesce(wake_settings."firstHostAt", now())` }),
      );
    // If it replaces one, the agent has had a host. Its settings' lock would then also come out of order.
    if (replaced.length === 0) await later(db, firstHost);
    const { uuid, builtInPassword } = await db
      .insertInto("hosts")
      .values({
        ...place,
        ...site,
        keyUuid: caller.keyUuid,
        capacity,
        accountUuid,
        model,
        kinds,
        standsInFor,
        codeReviewRounds,
        projectUuids: projectFilter ? [...projectFilter] : null,
      })
      .returning((eb) => [
        "uuid",
        eb.exists(eb.selectFrom("users").where("hasBuiltInPassword", "=", true)).as("builtInPassword"),
      ])
      .executeTakeFirstOrThrow();
    const agent = { uuid: caller.uuid, name: caller.name };
    return { uuid, agent, builtInPassword: Boolean(builtInPassword), projectUuids: [...(projectFilter ?? [])] };
  },
});

export const removeHost = operation({
  route: "DELETE /hosts/:hostUuid",
  description: "Say that your host is shutting down. Turns that it has not ended will run again.",
  permission: null,
  effect: "write",
  input: hostInput,
  async run(context, { hostUuid: uuid }) {
    const { db, caller } = context;
    const host = found(await lockOwn.first(db, { uuid, agentUuid: caller.uuid }), "Host");
    if (host.status === "replaced") return { uuid };
    await later(db, db.updateTable("hosts").set({ status: "offline" }).where("uuid", "=", uuid));
    await interruptTurnsOn(context, [host], "shutdown");
    return { uuid };
  },
});
