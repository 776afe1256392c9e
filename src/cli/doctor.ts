import type { ConnectionFlags } from "../client/connection.ts";
import { ClientError } from "../client/errors.ts";
import { holderOf } from "../client/identity.ts";
import { distinct } from "../contract/collections.ts";
import { readBase } from "../daemon/checks/settings.ts";
import { CHECKS } from "../init/checks.ts";
import { EXAMINATIONS, examine } from "../init/examinations.ts";
import { PROXY } from "../init/proxy.ts";
import { type Checkout, type Keys, projectsSeenFrom, type Site, withCheckout } from "../init/site.ts";
import { hasProxy } from "../network/proxy.ts";
import { keysOf, type PlaceFlags, placeOf } from "./daemon-settings.ts";
import { type LineupFlags, readLineup } from "./lineup.ts";

interface DoctorFlags extends ConnectionFlags, PlaceFlags, LineupFlags {
  checks: boolean;
}

async function orError<Result>(work: () => Result | Promise<Result>): Promise<Result | Error> {
  try {
    return await work();
  } catch (error) {
    return error as Error;
  }
}

async function workingKeys(flags: ConnectionFlags, folder: string): Promise<Keys> {
  const keys = keysOf(flags, folder);
  if (await holderOf(keys.connection)) return keys;
  throw new ClientError(`${keys.connection.url} does not accept the agent's key. Run chorus init for a new one.`);
}

async function survey(checkout: Checkout, flags: DoctorFlags, folder: string): Promise<Site> {
  const keys = await orError(() => workingKeys(flags, folder));
  const seen = keys instanceof Error ? keys : await orError(() => projectsSeenFrom(checkout, keys.connection));
  const projects = seen instanceof Error ? seen : seen.filter(({ isHere }) => isHere);
  const linked = projects instanceof Error ? [] : distinct(projects.flatMap(({ baseBranch }) => baseBranch ?? []));
  const names = linked.length > 0 ? linked : [checkout.identity.defaultBase];
  const bases = await Promise.all(names.map((name) => orError(() => readBase(checkout.clone.repository, name))));
  return { ...checkout, lineup: readLineup(flags, folder), keys, projects, bases };
}

/** `chorus doctor` */
export async function doctor(flags: DoctorFlags): Promise<void> {
  const place = placeOf(flags);
  const examinations = EXAMINATIONS.filter((examination) => flags.checks || examination !== CHECKS);
  if (hasProxy(process.env)) examinations.unshift(PROXY);
  await withCheckout(place, async (checkout) => {
    await examine(await survey(checkout, flags, place.folder), examinations);
  });
}
