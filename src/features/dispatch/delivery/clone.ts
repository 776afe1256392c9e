import { sql } from "kysely";
import { z } from "zod";
import { LIMITS } from "../../../contract/api.ts";
import { uuidsOf } from "../../../contract/collections.ts";
import { MAX_BRANCHES_ASKED, type Survey } from "../../../contract/delivery.ts";
import { can } from "../../../core/caller.ts";
import { conflict } from "../../../core/errors.ts";
import { asUuid, listOf, positiveInteger, textUpTo } from "../../../core/fields.ts";
import { type Context, operation } from "../../../core/operation.ts";
import { anyOf, sub } from "../../../db/sql.ts";
import { branchName, commitId } from "../../delivery/fields.ts";
import { liftHold } from "../../delivery/holds.ts";
import { finishedBranches, isBuilt, releaseBranches } from "../../delivery/idea-branches.ts";
import { linkUnasked } from "../../delivery/links.ts";
import { recordLanding } from "../../delivery/merges.ts";
import { findRepository, noteBases } from "../../delivery/repositories.ts";
import { findHost, hostInput } from "../hosts/host-registry.ts";
import { readSite } from "./site.ts";

/** What a host says and asks about its clone, apart from any job. */

async function findClone(context: Context, hostUuid: string) {
  const host = await findHost(context, hostUuid);
  const { repositoryUuid, clone } = host;
  if (!repositoryUuid || !clone) throw conflict("This call is for a host that has registered with a repository.");
  return { host, repositoryUuid, clone };
}

async function strandedBranches({ db }: Context, projectUuids: string[]): Promise<string[]> {
  const online = sub.selectFrom("hosts").select("hosts.clone").where("hosts.status", "=", sql.lit("online"));
  const rows = await db
    .selectFrom("idea_branches")
    .select("name")
    .where("projectUuid", "=", anyOf(projectUuids))
    .where("clone", "not in", online.where("hosts.clone", "is not", null))
    .where((eb) => eb("ideaUuid", "is", null).or(eb.not(isBuilt)))
    .orderBy("seq")
    .execute();
  return rows.map(({ name }) => name);
}

export const surveyRepository = operation({
  route: "POST /hosts/:hostUuid/survey",
  description:
    "As a host, say which bases declare checks, and learn which projects you build and whether they are held.",
  permission: null,
  effect: "write",
  input: hostInput.extend({
    bases: listOf(z.object({ name: branchName, hasChecks: z.boolean() }), LIMITS.uuids).default([]),
    mended: z.boolean().default(false).describe("The cause of the hold has gone."),
    tidied: listOf(textUpTo(255), MAX_BRANCHES_ASKED).default([]).describe("Idea branches that you have deleted."),
  }),
  async run(context, { hostUuid, bases, mended, tidied }): Promise<Survey> {
    const { host, repositoryUuid, clone } = await findClone(context, hostUuid);
    await linkUnasked(context, repositoryUuid, host.projectUuids);
    const repository = await findRepository(context, repositoryUuid);
    if (can(context.caller, "task:write")) {
      await noteBases(context, repository, bases);
      if (mended) await liftHold(context, repository, false);
      if (tidied.length > 0) await releaseBranches(context, clone, tidied);
    }
    const projects = (await readSite(context, host))?.projects ?? [];
    return {
      projects: projects.map(({ uuid, name, base }) => ({ uuid, name, base })),
      hold: mended ? null : repository.hold,
      stranded: await strandedBranches(context, uuidsOf(projects)),
    };
  },
});

export const reportLanding = operation({
  route: "POST /hosts/:hostUuid/merges",
  description: "As a host, say that you have moved an idea branch. If that is not accepted, move it back.",
  permission: "task:write",
  effect: "write",
  input: hostInput.extend({
    head: commitId,
    rounds: listOf(
      z.object({ taskUuid: z.string().overwrite(asUuid), round: positiveInteger, commit: commitId }),
      LIMITS.uuids,
    ).min(1),
  }),
  run: async (context, { hostUuid, ...landing }) => ({
    accepted: await recordLanding(context, await findClone(context, hostUuid), landing),
  }),
});

export const listFinishedBranches = operation({
  route: "POST /hosts/:hostUuid/finished-branches",
  description: "As a host, ask which of these branches no task or idea still needs.",
  permission: "task:read",
  effect: "read",
  input: hostInput.extend({ names: listOf(textUpTo(255), MAX_BRANCHES_ASKED) }),
  run: async (context, { hostUuid, names }) => ({
    branches: await finishedBranches(context, (await findClone(context, hostUuid)).clone, names),
  }),
});
