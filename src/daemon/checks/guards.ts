import { basename } from "node:path/posix";
import { parse } from "jsonc-parser";
import picomatch from "picomatch";
import type { Weakening } from "../../contract/findings.ts";
import { clip } from "../../contract/text.ts";
import { PROTECTED_NAMES } from "../clients/backend.ts";
import type { Commits, FileChange } from "../git/commits.ts";
import { readable } from "../git/git.ts";
import { listed } from "../git/unsubmittable.ts";
import { SETTINGS_FILE, type Settings } from "./settings.ts";

/** How a change weakens the checks. Any of these makes its round wait for a person. */

const CI = [
  ".{github,gitea,forgejo}/{workflows,actions}/**",
  ".{ci,circleci,buildkite,woodpecker}/**",
  ".gitlab/ci/**",
  "{.gitlab-ci,.travis,.drone,.woodpecker,azure-pipelines,bitbucket-pipelines,appveyor,.appveyor,cloudbuild}.{yml,yaml}",
  "**/Jenkinsfile",
];

const IN_TEST_FOLDER = /(?:^|\/)(?:tests?|__tests__|specs?|e2e)\//i;
const NAMED_AS_TEST = /(?:^|[/._-])(?:tests?|spec)[._-][^/]*$|[a-z]Tests?\.\w+$|(?:^|\/)conftest\.py$/;
const NO_TEST = /\.(?:md|mdx|rst)$|(?:^|\/)(?:_*fixtures_*\/|tsconfig[^/]*$)/i;
/** The parts of a file's name by which a runner finds it. */
const FORM = /^tests?[._-]|(?:[._-](?:tests?|spec)|Tests?)[._-].*$|\.[^.]*$/g;

function isTest(path: string): boolean {
  return (IN_TEST_FOLDER.test(path) || NAMED_AS_TEST.test(path)) && !NO_TEST.test(path);
}

function staysTest(from: string, to = ""): boolean {
  return isTest(to) && String(basename(from).match(FORM)) === String(basename(to).match(FORM));
}

function matcherOf(patterns: string[]): (path: string) => boolean {
  const withFolders = patterns.flatMap((pattern) => [pattern, `${pattern.replace(/\/$/, "")}/**`]);
  return patterns.length > 0 ? picomatch(withFolders, { dot: true, nocase: true }) : () => false;
}

/** Tests that are gone or emptied. One that has only moved to another test's place is not. */
async function lostTests(commits: Commits, start: string, commit: string, changes: FileChange[]): Promise<string[]> {
  const lost: string[] = [];
  const tests = changes.filter(({ path, status }) => status !== "A" && isTest(path));
  const renames = tests.some(({ status }) => status === "D")
    ? await commits.git.list(["diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status", start, commit])
    : [];
  const moved = renames.filter((path, index) => index % 3 === 1 && staysTest(path, renames[index + 1]));
  for (const { path, status } of tests) {
    if (status === "D" ? !moved.includes(path) : !(await commits.read(commit, readable(path)))?.trim())
      lost.push(readable(path));
  }
  return lost;
}

function scriptsIn(manifest: string | undefined): Record<string, unknown> {
  return parse(manifest ?? "")?.scripts ?? {};
}

/** The scripts of `package.json` that the commands run, directly or through each other, and that the change alters. */
async function alteredScripts(commits: Commits, start: string, commit: string, commands: string[]): Promise<string[]> {
  const [before = {}, after = {}] = (
    await Promise.all([start, commit].map((one) => commits.read(one, "package.json")))
  ).map(scriptsIn);
  const wordsOf = (command: unknown): string[] => String(command).split(/[\s;&|"']+/);
  const run = new Set(commands.flatMap(wordsOf).filter((word) => Object.hasOwn(before, word)));
  for (const name of run) for (const word of wordsOf(before[name])) if (Object.hasOwn(before, word)) run.add(word);
  return [...run].flatMap((name) => [`pre${name}`, name, `post${name}`]).filter((name) => before[name] !== after[name]);
}

/** The files that a command starts as a program, or gives to a shell. */
function programsOf(command: string): string[] {
  return Array.from(
    command.matchAll(/(?:^|[;&|\n])\s*(?:(?:ba|z)?sh\s+(?:\.\/)?|\.\/)([\w./-]+)/g),
    ([, path = ""]) => path,
  );
}

export async function guardsOn(
  commits: Commits,
  start: string,
  commit: string,
  { checks, protect }: Settings,
): Promise<Weakening[]> {
  const changes = await commits.changes(start, commit);
  const paths = changes.map(({ path }) => readable(path));
  const commands = Object.values(checks);
  const programs = commands.flatMap(programsOf).filter((path) => !isTest(path));
  const findings: [Weakening["kind"], string[]][] = [
    ["tests", await lostTests(commits, start, commit, changes)],
    ["checks", paths.filter((path) => SETTINGS_FILE.test(path) || programs.includes(path))],
    ["scripts", paths.includes("package.json") ? await alteredScripts(commits, start, commit, commands) : []],
    ["ci", paths.filter(matcherOf(CI))],
    ["client_settings", paths.filter(matcherOf(PROTECTED_NAMES.map((name) => `**/${name}`)))],
    ["protected", paths.filter(matcherOf(protect))],
  ];
  return findings.flatMap(([kind, names]) => (names.length > 0 ? { kind, names: clip(listed(names), 4000) } : []));
}
