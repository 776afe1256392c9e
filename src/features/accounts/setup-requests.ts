import { randomInt } from "node:crypto";
import { effectivePermissions } from "../../contract/permissions.ts";
import {
  SETUP_GRANTS,
  type SetupKey,
  type SetupOutcome,
  type SetupRequest,
  type SetupRole,
  type StartedSetup,
} from "../../contract/setup.ts";
import type { Caller } from "../../core/caller.ts";
import { ChorusError } from "../../core/errors.ts";
import type { Context } from "../../core/operation.ts";
import { lockStructure, read, type Store, write } from "../../core/transaction.ts";
import { json, now, secondsFromNow } from "../../db/sql.ts";
import type { Db } from "../../db/tables.ts";
import { createAgent } from "./agents.ts";
import { createApiKey, requireKeysAllowed } from "./api-keys.ts";
import { callerForSignInHash } from "./credentials.ts";
import { hashToken, randomToken } from "./secrets.ts";
import { countSetupRequest, withCodeAttempt } from "./throttle.ts";

/**
 * A terminal asks for agents' keys, and a person approves that in the browser, as in RFC 8628. A request belongs to no
 * company until then, so these take the bare handle. Nothing is created before the terminal collects its keys, so no
 * key is ever stored, and a terminal that has gone leaves nothing behind.
 */

const REQUEST_SECONDS = 15 * 60;

/** With no vowels and no digits, a code spells no word and has no two characters that look alike. */
const LETTERS = "BCDFGHJKLMNPQRSTVWXZ";

const TITLES: Record<SetupRole, string> = { builder: "Builder", reviewer: "Reviewer" };

function newCode(): string {
  const half = (): string => Array.from({ length: 4 }, () => LETTERS[randomInt(LETTERS.length)]).join("");
  return `${half()}-${half()}`;
}

function hashOfCode(code: string): string {
  return hashToken(
    code
      .normalize("NFKC")
      .toUpperCase()
      .replace(/[\s\p{Pd}]/gu, ""),
  );
}

export async function startSetup(db: Db, request: SetupRequest, address: string | undefined): Promise<StartedSetup> {
  if (address) await countSetupRequest(db, address);
  await db.deleteFrom("setup_requests").where("expiresAt", "<=", now).execute();
  const [code, token] = [newCode(), randomToken()];
  await db
    .insertInto("setup_requests")
    .values({
      tokenHash: hashToken(token),
      codeHash: hashOfCode(code),
      request: json(request),
      address,
      expiresAt: secondsFromNow(REQUEST_SECONDS),
    })
    .execute();
  return { code, token, expiresInSeconds: REQUEST_SECONDS };
}

/** Runs `query` for the request that waits under a code. Each miss counts against the person. */
async function withWaiting<Row>(db: Db, person: Caller, query: () => Promise<Row | undefined>): Promise<Row> {
  const row = await withCodeAttempt(db, person, query);
  if (row) return row;
  throw new ChorusError(
    "NOT_FOUND",
    { id: "wrong_setup_code", field: "code", minutes: REQUEST_SECONDS / 60 },
    `No terminal waits with this code. A code is good once, for ${REQUEST_SECONDS / 60} minutes. Check it, or run chorus init again.`,
  );
}

interface PlannedAgent {
  role: SetupRole;
  name: string;
  /** Set if the person has this agent already. */
  uuid?: string;
}

/** A terminal chooses the name, so it gets a key for an existing agent only if a new one would have the same rights. */
async function planAgents({ db, caller }: Context, { machine, roles }: SetupRequest): Promise<PlannedAgent[]> {
  const own = await db
    .selectFrom("agents")
    .innerJoin("actors", "actors.uuid", "agents.uuid")
    .select(["actors.uuid", "name", "roles", "permissions"])
    .where("ownerUuid", "=", caller.uuid)
    .where("removedAt", "is", null)
    .orderBy("seq")
    .execute();
  const rightsOf = (grants: { roles: string[]; permissions: string[] }): string =>
    effectivePermissions(grants.roles, grants.permissions).join();
  return roles.map((role) => {
    const name = `${TITLES[role]} on ${machine}`;
    const same = own.find((agent) => agent.name === name && rightsOf(agent) === rightsOf(SETUP_GRANTS[role]));
    return { role, name, uuid: same?.uuid };
  });
}

export interface DescribedSetup extends Omit<SetupRequest, "roles"> {
  agents: PlannedAgent[];
  /** The terminal's network address, if the person's own is another. */
  otherAddress: string | null;
}

export async function describeSetup(
  db: Db,
  person: Caller,
  code: string,
  ownAddress: string | undefined,
): Promise<DescribedSetup> {
  const waiting = db
    .selectFrom("setup_requests")
    .select(["request", "address"])
    .where((eb) => eb.and({ codeHash: hashOfCode(code), state: "waiting" }))
    .where("expiresAt", ">", now);
  const { request, address } = await withWaiting(db, person, () => waiting.executeTakeFirst());
  const { machine, directory, remote } = request;
  const { result: agents } = await read({ db, caller: person }, (context) => planAgents(context, request));
  return { machine, directory, remote, agents, otherAddress: address === ownAddress ? null : address };
}

interface Decision {
  code: string;
  approve: boolean;
  /** The token of the person's session. An approval ends with it. */
  session: string;
}

/** Of several decisions on one code, the first stands. */
export async function decideSetup(db: Db, person: Caller, { code, approve, session }: Decision): Promise<void> {
  if (approve) requireKeysAllowed(person);
  const decision = db
    .updateTable("setup_requests")
    .set(approve ? { state: "approved", signInHash: hashToken(session) } : { state: "denied" })
    .where((eb) => eb.and({ codeHash: hashOfCode(code), state: "waiting" }))
    .where("expiresAt", ">", now)
    .returning("state");
  await withWaiting(db, person, () => decision.executeTakeFirst());
}

async function makeKeys(context: Context, request: SetupRequest): Promise<SetupKey[]> {
  await lockStructure(context);
  const keys: SetupKey[] = [];
  for (const { role, name, uuid } of await planAgents(context, request)) {
    const agentUuid = uuid ?? (await createAgent.run(context, { name, ...SETUP_GRANTS[role] })).uuid;
    keys.push({ role, key: (await createApiKey.run(context, { agentUuid, name: "chorus init" })).key });
  }
  return keys;
}

/** A decision is told once. From then on the request is as one that has expired. */
export async function collectSetup(store: Store, token: string): Promise<SetupOutcome> {
  const { db } = store;
  const tokenHash = hashToken(token);
  const stored = db.selectFrom("setup_requests").select("state").where("tokenHash", "=", tokenHash);
  const { state = "expired" } = (await stored.where("expiresAt", ">", now).executeTakeFirst()) ?? {};
  if (state === "waiting" || state === "expired") return { state };

  const taken = db.deleteFrom("setup_requests").where("tokenHash", "=", tokenHash);
  const decided = await taken.returning(["request", "signInHash"]).executeTakeFirst();
  if (state === "denied") return { state };
  const caller = decided?.signInHash && (await callerForSignInHash(db, decided.signInHash));
  if (!caller) return { state: "expired" };
  const { result: keys } = await write({ ...store, caller }, (context) => makeKeys(context, decided.request));
  return { state, approver: caller.name, keys };
}
