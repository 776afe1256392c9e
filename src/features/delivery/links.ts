import { z } from "zod";
import { pick } from "../../contract/collections.ts";
import type { ProjectsOfClone } from "../../contract/setup.ts";
import { quoted } from "../../contract/text.ts";
import { expected, requireUnchanged } from "../../core/edit-conflicts.ts";
import { conflict, FOR_PROGRAMS } from "../../core/errors.ts";
import { masked, textUpTo, uuidOf } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { lockStructure } from "../../core/transaction.ts";
import { FOR_A_NEW_BASE } from "../../db/delivery-tables.ts";
import { later } from "../../db/sending.ts";
import { anyOf } from "../../db/sql.ts";
import { findProject, PROJECT_FIELDS, type Project } from "../projects/lookup.ts";
import { subjectOfProject } from "../projects/projects.ts";
import { branchName } from "./fields.ts";
import { forgetBranches, isUnshipped } from "./idea-branches.ts";
import {
  enrolRepository,
  findRepository,
  type RepositoryRow,
  repositoryFacts,
  repositoryOfClone,
} from "./repositories.ts";

/** Which repository builds a project, and on which base. */

async function requireNothingInFlight({ db }: Context, projectUuid: string): Promise<void> {
  const task = await db
    .selectFrom("tasks")
    .select("title")
    .where("projectUuid", "=", projectUuid)
    .where("ideaBranchUuid", "is not", null)
    .where((eb) => eb("status", "=", "to_verify").or("step", "=", "building"))
    .orderBy("seq")
    .executeTakeFirst();
  if (!task) return;
  throw conflict(
    { id: "repository_in_use", title: task.title },
    `The work on ${quoted(task.title)} is in the present repository, and has not been merged. Let it finish, or release or close the task, and then change the repository.`,
  );
}

/** The caller holds the structure lock. */
async function link(
  context: Context,
  project: Project,
  repository: RepositoryRow | null,
  base?: string,
): Promise<void> {
  const { db } = context;
  const { uuid } = project;
  const repositoryUuid = repository?.uuid ?? null;
  const isOther = repositoryUuid !== project.repositoryUuid;
  const baseBranch = repository && (base ?? (isOther ? repository.defaultBase : project.baseBranch));
  if (!isOther && baseBranch === project.baseBranch) return;
  if (isOther) {
    await requireNothingInFlight(context, uuid);
    await forgetBranches(context, uuid);
    const submitted = db.updateTable("tasks").where((eb) => eb.and({ projectUuid: uuid, status: "to_verify" }));
    await later(db, submitted.set({ step: repository && "checking" }));
  }
  const unshipped = db.updateTable("idea_branches").where("projectUuid", "=", uuid).where(isUnshipped);
  await later(db, unshipped.set(FOR_A_NEW_BASE));
  await later(db, db.updateTable("projects").set({ repositoryUuid, baseBranch }).where("uuid", "=", uuid));
  const subject = subjectOfProject(project);
  context.emit({ type: "project.linked", subject, repository: repository?.name ?? null, baseBranch });
}

/** Links those of the named projects that have no repository or, with none named, a company's only project. */
export async function linkUnasked(
  context: Context,
  repositoryUuid: string,
  named: readonly string[] | null,
): Promise<void> {
  const projects = context.db.selectFrom("projects").select(PROJECT_FIELDS);
  async function unlinked(): Promise<Project[]> {
    const found = await (named ? projects.where("uuid", "=", anyOf(named)) : projects.limit(2)).execute();
    return named || found.length === 1 ? found.filter((project) => !project.repositoryUuid) : [];
  }
  if ((await unlinked()).length === 0) return;
  await lockStructure(context);
  const repository = await findRepository(context, repositoryUuid);
  for (const project of await unlinked()) await link(context, project, repository);
}

export const linkRepository = operation({
  route: "PUT /projects/:projectUuid/repository",
  description: "Say which repository builds a project, and which branch its work starts from.",
  permission: "people",
  effect: "overwrite",
  input: z.object({
    projectUuid: uuidOf("Project"),
    repositoryUuid: uuidOf("Repository").nullable().describe("null removes the link."),
    baseBranch: branchName.optional().describe("By default the present one, or else the repository's own."),
    expected,
  }),
  async run(context, { projectUuid, repositoryUuid, baseBranch, expected }) {
    await lockStructure(context);
    const project = await findProject(context, projectUuid);
    requireUnchanged(expected, pick(project, "repositoryUuid", "baseBranch"));
    await link(context, project, repositoryUuid ? await findRepository(context, repositoryUuid) : null, baseBranch);
    return findProject(context, projectUuid);
  },
});

export const listProjectsOfClone = operation({
  route: "GET /repositories/projects",
  description: "Every project, with whether the repository of this clone builds it.",
  permission: "project:read",
  effect: "read",
  input: repositoryFacts.pick({ clone: true, remote: true }),
  async run(context, identity): Promise<ProjectsOfClone> {
    const own = await repositoryOfClone(context, identity);
    const rows = await context.db
      .selectFrom("projects")
      .leftJoin("repositories", "repositories.uuid", "projects.repositoryUuid")
      .select(["projects.uuid", "projects.name", "repositoryUuid", "location", "baseBranch", "policy"])
      .orderBy("projects.seq")
      .execute();
    const projects = rows.map(({ repositoryUuid, policy, ...project }) => ({
      ...project,
      isHere: repositoryUuid === own?.uuid,
      verifier: policy.verifier,
    }));
    return { projects };
  },
});

export const linkClone = operation({
  route: "POST /projects/:projectUuid/repository",
  description: "Link a project that has no repository to that of a clone, as a daemon there would.",
  permission: "project:write",
  effect: "write",
  input: z.object({
    projectUuid: uuidOf("Project"),
    repository: repositoryFacts,
    location: masked(textUpTo(4096)).describe("The machine and the folder, for people to know it by."),
  }),
  async run(context, { projectUuid, repository: facts, location }) {
    await lockStructure(context);
    const project = await findProject(context, projectUuid);
    const repository = await enrolRepository(context, facts, location);
    if (project.repositoryUuid && project.repositoryUuid !== repository.uuid) {
      throw conflict(
        FOR_PROGRAMS,
        `${quoted(project.name)} is linked to another repository. A person can remove that link in the project's settings.`,
      );
    }
    await link(context, project, repository);
    return findProject(context, projectUuid);
  },
});
