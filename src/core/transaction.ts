import type { Db } from "../db/tables.ts";
import { confineTo } from "../db/tenant.ts";
import type { Caller } from "./caller.ts";
import { ChorusError } from "./errors.ts";
import { Journal } from "./journal.ts";
import type { Context } from "./operation.ts";
import { writeJournal } from "./write-journal.ts";

export interface Scope {
  /** Not yet confined to a company. */
  db: Db;
  caller: Caller;
  projectFilter?: readonly string[];
}

export interface Outcome<Result> {
  result: Result;
  warnings: string[];
}

type Body<Result> = (context: Context, warnings: string[]) => Promise<Result>;

const DEADLOCK_DETECTED = "40P01";
const FOREIGN_KEY_VIOLATION = "23503";
const TRIES = 4;

/** A second try gets through a deadlock, or finds that what a racing call deleted is gone and says so. */
function lostRace(error: unknown): boolean {
  const code = error instanceof Error && "code" in error ? error.code : undefined;
  return code === DEADLOCK_DETECTED || code === FOREIGN_KEY_VIOLATION;
}

function contextFor({ db, caller, projectFilter }: Scope, warnings: string[], kept: Body<void>[]): Context {
  return {
    db: confineTo(caller.companyUuid, db),
    caller,
    journal: new Journal(),
    projectFilter,
    warn: (message) => void warnings.push(message),
    keepIfLeaseLost: (store) => void kept.push(store),
  };
}

export async function read<Result>(scope: Scope, body: Body<Result>): Promise<Outcome<Result>> {
  const warnings: string[] = [];
  return { result: await body(contextFor(scope, warnings, []), warnings), warnings };
}

/** Commits what `body` changes together with its journal, or none of it. `body` may run more than once. */
export async function write<Result>(scope: Scope, body: Body<Result>): Promise<Outcome<Result>> {
  for (let tried = 1; ; tried++) {
    const warnings: string[] = [];
    const kept: Body<void>[] = [];
    try {
      return await scope.db.transaction().execute(async (db) => {
        const context = contextFor({ ...scope, db }, warnings, kept);
        const result = await body(context, warnings);
        await writeJournal(context.db, scope.caller, context.journal);
        return { result, warnings };
      });
    } catch (error) {
      if (lostRace(error) && tried < TRIES) continue;
      if (error instanceof ChorusError && error.code === "LEASE_LOST")
        for (const store of kept) await write(scope, store);
      throw error;
    }
  }
}

/**
 * Serialises the rare changes to how a company's records hang together (dependencies, parents, moves,
 * approvals, deletions), so that a check such as "no cycle" still holds at the commit.
 * Locks are taken in this order: this one, ideas, proposals, documents, sessions, tasks.
 */
export async function lockStructure({ db }: Context): Promise<void> {
  await db.selectFrom("companies").select("uuid").forNoKeyUpdate().execute();
}
