import { hostname } from "node:os";
import { z } from "zod";
import type { Connection } from "../../client/connection.ts";
import { ClientError } from "../../client/errors.ts";
import { rest } from "../../client/rest.ts";
import { type Prefixes, parsePrefix } from "../../contract/keys.ts";
import { oneLine } from "../../contract/names.ts";
import { quoted } from "../../contract/text.ts";
import { hasChecks, readBase } from "../../daemon/checks/settings.ts";
import { type Checkout, type ProjectOfClone, projectsSeenFrom } from "../../init/site.ts";
import { ask } from "../ask.ts";
import type { InitFlags } from "./flags.ts";

const isNamed = ({ name, uuid }: ProjectOfClone, text: string): boolean =>
  [name.toLowerCase(), uuid].includes(text.trim().toLowerCase());

const isFree = ({ location }: ProjectOfClone): boolean => location === null;

/** Undefined if no project has that name, so that one is to be created. */
function projectNamed(projects: ProjectOfClone[], text: string): ProjectOfClone | undefined {
  const named = projects.filter((project) => isNamed(project, text));
  const free = named.filter(isFree);
  const here = named.find(({ isHere }) => isHere);
  if (here || free.length === 1) return here ?? free[0];
  if (free.length > 1)
    throw new ClientError(`Several projects are named ${quoted(text)}. Give --project the prefix of one, in capitals.`);
  if (named[0]) {
    throw new ClientError(
      oneLine(
        `The project ${quoted(named[0].name)} is built in another repository, at ${named[0].location}. If this is a clone of that one, give both the same remote, and run chorus init there first. Otherwise give --project another name.`,
      ),
    );
  }
  if (z.guid().safeParse(text.trim()).success) throw new ClientError(`No project has the uuid ${text}.`);
  return undefined;
}

/** A project's name comes before a prefix. Text in capitals must equal the name, so `SHOP` can pick one of two "Shop"s. */
async function uuidIfPrefix(text: string, projects: ProjectOfClone[], connection: Connection): Promise<string> {
  const wanted = parsePrefix(text);
  const isName = projects.some((project) => (wanted === text ? project.name === text : isNamed(project, text)));
  if (!wanted || isName) return text;
  const { prefixes } = await rest<Prefixes>(connection, "GET", "/prefixes");
  return prefixes.find(({ prefix }) => prefix === wanted)?.projectUuid ?? text;
}

/** A project's uuid, or the name for a new one. */
async function askForProject(projects: ProjectOfClone[], folderName: string): Promise<string> {
  const missing = "Give --project, or --yes to name it after the folder.";
  const free = projects.filter(isFree);
  const choices = [
    { name: "A new project", value: "" },
    ...free.map(({ name, uuid }) => ({ name: oneLine(name), value: uuid })),
  ];
  const likely = free.find((project) => isNamed(project, folderName))?.uuid;
  const picked =
    free.length > 0 && (await ask(missing, ({ select }) => select({ message: "Project", choices, default: likely })));
  return picked || ask(missing, ({ input }) => input({ message: "Name of the project", default: folderName }));
}

/** Resolves to the project that this repository builds, which it has created and linked if need be. */
export async function linkProject(
  flags: InitFlags,
  checkout: Checkout,
  connection: Connection,
): Promise<ProjectOfClone> {
  const { identity, clone } = checkout;
  const projects = await projectsSeenFrom(checkout, connection);
  const name =
    (flags.project && (await uuidIfPrefix(flags.project, projects, connection))) ??
    projects.find(({ isHere }) => isHere)?.uuid ??
    (flags.yes ? identity.name : await askForProject(projects, identity.name));
  const { uuid } =
    projectNamed(projects, name) ?? (await rest<{ uuid: string }>(connection, "POST", "/projects", { body: { name } }));

  // Also for a project that is linked already, since the clone or its remote may be new to the server.
  const declaresChecks = await readBase(clone.repository, identity.defaultBase).then(hasChecks, () => true);
  const body = {
    repository: { ...identity, hasChecks: declaresChecks },
    location: `${hostname()}:${clone.repository.root}`,
  };
  await rest(connection, "POST", `/projects/${uuid}/repository`, { body });
  const linked = (await projectsSeenFrom(checkout, connection)).find((project) => project.uuid === uuid);
  if (!linked) throw new ClientError("The project has just been deleted. Run chorus init again.");
  return linked;
}
