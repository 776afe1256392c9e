import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { WORKERS_VARIABLE } from "../../../client/connection.ts";
import { REVIEWER_SERVER } from "../../../contract/reviewers.ts";
import { type ClientJob, PROTECTED_NAMES } from "../backend.ts";
import { chorusToolOf, isOfMcpServer, isWrite, pathsOf, type ToolCall } from "./tool-calls.ts";

/** What `--allow` lets an agent do when it asks. Whatever is not understood is refused. */

type Limits = Pick<ClientJob, "allow" | "env"> & { workplace: { cwd: string } };

/** Agents differ in what they make of `..` after a link, of `~`, of a variable and of a URL. */
const AMBIGUOUS = /(^|[\\/])\.\.([\\/]|$)|^\s*[~$@]|^\w\w+:|^\s|\s$/;

const ENV_FILE = /^\.env(?!\.example$)(\.|$)/i;

/** Follows the links in a path whose end may not exist yet. Throws at a link that leads nowhere. */
function realPathOf(path: string): string {
  if (lstatSync(path, { throwIfNoEntry: false })) return realpathSync.native(path);
  return join(realPathOf(dirname(path)), basename(path));
}

/** The names that lead from the folder to what the path really is, or undefined if that may be outside it. */
function namesBelow(folder: string, path: string): string[] | undefined {
  try {
    if (AMBIGUOUS.test(path)) return undefined;
    const way = relative(realPathOf(folder), realPathOf(resolve(folder, path)));
    const names = way.split(sep);
    return isAbsolute(way) || names[0] === ".." ? undefined : names;
  } catch {
    return undefined;
  }
}

/** Some file systems ignore case, and Windows ignores trailing dots and what follows a colon. */
function isProtected(names: string[]): boolean {
  const path = `/${names.map((name) => name.toLowerCase().replace(/[. ]*(:.*)?$/, "")).join("/")}/`;
  return PROTECTED_NAMES.some((name) => path.includes(`/${name}/`));
}

function refusalOfPath(call: ToolCall, folder: string, path: string): string | undefined {
  const names = namesBelow(folder, path);
  if (!names) return `${path} is not plainly inside the agent's folder`;
  if (!isWrite(call)) return names.some((name) => ENV_FILE.test(name)) ? `${path} may hold secrets` : undefined;
  // A protected name may itself be a link, to a file of any name.
  const given = relative(folder, resolve(folder, path)).split(sep);
  if ([names, given].some(isProtected)) return `${path} belongs to git or to a client's settings`;
  // A folder may have protected names in it.
  const isFolder = lstatSync(join(folder, ...names), { throwIfNoEntry: false })?.isDirectory();
  return isFolder && call.kind !== "edit" ? `${path} is a whole folder` : undefined;
}

/** Why the call is not allowed, or undefined if it is. */
export function refusalOf(call: ToolCall, { allow, env, workplace }: Limits): string | undefined {
  const server = chorusToolOf(call)?.server;
  if (server === REVIEWER_SERVER && env[WORKERS_VARIABLE]) return "the reviewer's tools are not for this agent";
  if (server || allow === "all") return undefined;
  const isAllowedKind = call.kind === "read" || call.kind === "search" || (isWrite(call) && allow === "edits");
  if (!isAllowedKind || isOfMcpServer(call)) return `the level ${allow} does not allow it`;
  const paths = pathsOf(call);
  if (paths.length === 0) return "it names no file";
  return paths.map((path) => refusalOfPath(call, workplace.cwd, path)).find(Boolean);
}

export function writesInFolder(call: ToolCall, folder: string): boolean {
  return isWrite(call) && pathsOf(call).some((path) => namesBelow(folder, path));
}
