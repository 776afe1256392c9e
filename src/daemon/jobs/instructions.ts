import { posix } from "node:path";
import { parse } from "jsonc-parser";
import { PROTECTED_NAMES } from "../clients/backend.ts";
import type { Commits, FileChange } from "../git/commits.ts";
import { readable } from "../git/git.ts";

/** The files through which a worker could instruct its reviewer. */

/** What clients read as their orders, or as a list of files not to look at. */
const ORDERS = [
  ...["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "CONTEXT.md", "GEMINI.md", "QWEN.md"],
  ...[".cursorrules", ".goosehints", ".github/copilot-instructions.md", ".github/instructions", ".github/skills"],
  ...[".cursorignore", ".geminiignore", ".gooseignore", ".qwenignore"],
];

function atAnyDepth(name: string): string[] {
  return [`:(glob,icase)**/${name}`, `:(glob,icase)**/${name}/**`];
}

/** What a client obeys. */
const INSTRUCTIONS = [...PROTECTED_NAMES, ...ORDERS].flatMap(atAnyDepth);

/** `@docs/rules.md` in an instruction file brings that file in. It may end a sentence. */
const IMPORT = /(?<=(?:^|[\s(])@)\S*[^\s.,;:!?)]/g;
const OPENCODE_IMPORT = /(?<=\{file:)[^}]+/g;
const OPENCODE_SETTINGS = /(^|\/)opencode\.jsonc?$/i;
const CONTEXT_SETTINGS = /(^|\/)\.(gemini|qwen)\/settings\.json$/i;
const LINK_MODE = "120000";

/** The path of `name` as seen from a file, unless it is outside the repository. */
function beside(from: string, name: string): string[] {
  const path = posix.join(posix.dirname(from), name).replace(/\/$/, "");
  return posix.isAbsolute(name) || /^\.\.?(\/|$)/.test(path) ? [] : [path];
}

/** A pathspec for this file alone. A folder that is only mentioned, as in `@src/`, brings nothing in. */
function exactly(path: string): string {
  // Git takes a pattern for a folder too, unless it has a wildcard. An escape counts as one.
  return `:(glob)${path.replace(/[*?[\\]|.$/gsu, "\\$&")}`;
}

/** Git knows no `{a,b}`. */
function withoutBraces(glob: string): string[] {
  const [, before, choices, after] = /^(.*?)\{([^{}]*)\}(.*)$/s.exec(glob) ?? [];
  return choices?.split(",").flatMap((choice) => withoutBraces(before + choice + after)) ?? [glob];
}

/** Pathspecs for a setting that names one file or pattern, or a list of them. A client looks for each in many folders. */
function named(setting: unknown): string[] {
  const globs = [setting].flat().filter((name) => typeof name === "string");
  const names = globs.flatMap(withoutBraces).map((name) => posix.normalize(name));
  return names.filter((name) => !/^(\.\.?(\/|$)|\/)/.test(name)).map((name) => `:(glob,icase)**/${name}`);
}

/** Pathspecs for what one file of a commit imports, links to or names as instructions. */
async function referencesIn(commits: Commits, commit: string, file: FileChange): Promise<string[]> {
  const from = readable(file.path);
  const read = async (): Promise<string> => (await commits.read(commit, from)) ?? "";
  const imported = (text: string, pattern: RegExp): string[] =>
    (text.match(pattern) ?? []).flatMap((name) => beside(from, name)).map(exactly);
  if (file.after.startsWith(LINK_MODE)) return beside(from, await read()).map((path) => `:(literal)${path}`);
  if (/\.md$/i.test(from)) return imported(await read(), IMPORT);
  if (CONTEXT_SETTINGS.test(from)) return named(parse(await read())?.context?.fileName);
  if (!OPENCODE_SETTINGS.test(from)) return [];
  const text = await read();
  return [...named(parse(text)?.instructions), ...imported(text, OPENCODE_IMPORT)];
}

/** The change's edits to instruction files, and to the files that those brought in before it. */
export async function editedInstructions(commits: Commits, start: string, commit: string): Promise<FileChange[]> {
  const pathspecs = new Set(INSTRUCTIONS);
  const read = new Set<string>();
  // The loop also visits the files that it appends.
  const files = await commits.files(start, INSTRUCTIONS);
  for (const file of files) {
    if (read.has(file.path)) continue;
    read.add(file.path);
    const found = (await referencesIn(commits, start, file)).filter((pathspec) => !pathspecs.has(pathspec));
    for (const pathspec of found) pathspecs.add(pathspec);
    if (found.length > 0) files.push(...(await commits.files(start, found)));
  }
  return commits.changes(start, commit, [], [...pathspecs]);
}
