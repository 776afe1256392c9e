import { sql } from "kysely";
import { type Actor, isPerson } from "../../core/caller.ts";
import type { Context } from "../../core/operation.ts";
import type { RowOf } from "../../db/tables.ts";
import { actorOf } from "../accounts/actors.ts";
import { type PostedVerdict, verdictsOn } from "../comments/verdicts.ts";

/** A FAIL is about a change, not about a round: submitting the same change again does not get past it. */

/** A FAIL verdict, or a person's reopening of the task. */
export interface Failure {
  /** The verdict's comment; null for a reopening. */
  uuid: string | null;
  round: number;
  author: Actor;
  content: string;
  createdAt: string;
  /** Why one from an earlier round still stands. With no commit or diff in either round, Chorus can only presume. */
  carried?: "same_change" | "presumed";
}

function roundsOf({ db }: Context, taskUuid: string) {
  return db
    .selectFrom("review_rounds")
    .select(["number", "commit", "prUrl", sql<string | null>`md5(rtrim(diff, E' \\t\\r\\n'))`.as("diff")])
    .select((eb) => ["outcome", "reason", "endedAt", actorOf(eb.ref("endedBy")).as("endedBy")])
    .where("taskUuid", "=", taskUuid)
    .orderBy("number")
    .execute();
}

type Round = Awaited<ReturnType<typeof roundsOf>>[number];

const HASH = /^[0-9a-f]{7,}$/;

function isSameCommit(one: string, other: string): boolean {
  const [a, b] = [one.toLowerCase(), other.toLowerCase()];
  return a === b || (HASH.test(a) && HASH.test(b) && (a.startsWith(b) || b.startsWith(a)));
}

function namesChange({ diff, commit, prUrl }: Round): boolean {
  return Boolean(diff || commit || prUrl);
}

/**
 * Whether `later` shows nothing new. The most telling part that both rounds have decides, so an amended commit with
 * the same diff is the same change. Leaving a part out shows nothing new either.
 */
function isSameChange(failed: Round, later: Round): boolean {
  if (failed.diff && later.diff) return failed.diff === later.diff;
  if (failed.commit && later.commit) return isSameCommit(failed.commit, later.commit);
  if (failed.prUrl && later.prUrl) return failed.prUrl === later.prUrl;
  return namesChange(failed) || !namesChange(later);
}

function failuresIn({ number, outcome, reason, endedAt, endedBy }: Round, verdicts: PostedVerdict[]): Failure[] {
  const fails = verdicts.filter(({ round, verdict }) => round === number && verdict === "fail");
  if (outcome !== "reopened" || !endedAt || !endedBy || !isPerson(endedBy)) return fails;
  if (fails.some(({ author }) => author.uuid === endedBy.uuid)) return fails;
  return [...fails, { uuid: null, round: number, author: endedBy, content: reason ?? "", createdAt: endedAt }];
}

/**
 * The failures that stand against the task's latest round, oldest first. Those of that round stand for all of it. One
 * of an earlier round stands while the change is the same, until its author or a person passes that change.
 * `known` saves a statement for a caller that has read all the task's verdicts.
 */
export async function standingFailures(
  context: Context,
  task: Pick<RowOf<"tasks">, "uuid" | "status" | "round">,
  known?: PostedVerdict[],
): Promise<Failure[]> {
  if (task.round === 0 || task.status === "done") return [];
  const verdicts = known ?? (await verdictsOn(context, task.uuid));
  if (task.round === 1 && task.status === "to_verify") return verdicts.filter(({ verdict }) => verdict === "fail");

  const rounds = await roundsOf(context, task.uuid);
  const passes = verdicts.filter(({ verdict }) => verdict !== "fail");
  return rounds.flatMap((failed) => {
    const repeats = rounds.filter((later) => later.number > failed.number && isSameChange(failed, later));
    const isEarlier = failed.number < task.round;
    if (isEarlier && repeats.at(-1)?.number !== task.round) return [];
    const carried = namesChange(failed) ? "same_change" : "presumed";
    const passedBy = passes.filter(({ round }) => repeats.some(({ number }) => number === round));
    return failuresIn(failed, verdicts)
      .filter((failure) => !passedBy.some(({ author }) => isPerson(author) || author.uuid === failure.author.uuid))
      .map((failure) => (isEarlier ? { ...failure, carried } : failure));
  });
}

export function describeFailure({ author, round, carried }: Failure): string {
  if (!carried) return `A FAIL by ${author.name} stands.`;
  const lifters = isPerson(author) ? "a person" : "that agent or a person";
  return `A FAIL by ${author.name} in round ${round} stands until ${lifters} passes the task, because no other commit or diff has been submitted.`;
}
