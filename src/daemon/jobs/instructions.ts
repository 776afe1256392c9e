import { posix } from "node:path";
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

/** What a client obeys. */
const INSTRUCTIONS = [...PROTECTED_NAMES, ...ORDERS].flatMap((name) => [
  `:(glob,icase)**/${name}`,
  `:(glob,icase)**/${name}/**`,
]);

/** `@docs/rules.md` in an instruction file brings that file in. It may end a sentence. */
const IMPORT = /(?<=(?:^|[\s(])@)\S*[^\s.,;:!?)]/g;
const LINK_MODE = "120000";

interface Reference {
  path: string;
  /** A link may lead to a folder. A folder that is only mentioned, as in `@src/`, brings nothing in. */
  isLink: boolean;
}

/** What one file of a commit imports or links to, inside the repository. */
async function referencesIn(commits: Commits, commit: string, file: FileChange): Promise<Reference[]> {
  const [from, isLink] = [readable(file.path), file.after.startsWith(LINK_MODE)];
  if (!isLink && !/\.md$/i.test(from)) return [];
  const text = (await commits.read(commit, from)) ?? "";
  const names = isLink ? [text] : (text.match(IMPORT) ?? []);
  return names
    .filter((name) => !posix.isAbsolute(name))
    .map((name) => ({ path: posix.join(posix.dirname(from), name).replace(/\/$/, ""), isLink }))
    .filter(({ path }) => !/^\.\.?(\/|$)/.test(path));
}

/** Of the files that `find` gives for some pathspecs, those that the references bring in. */
async function broughtIn(
  references: Reference[],
  find: (pathspecs: string[]) => Promise<FileChange[]>,
): Promise<FileChange[]> {
  if (references.length === 0) return [];
  const files = await find(references.map(({ path }) => `:(literal)${path}`));
  return files.filter((file) =>
    references.some(
      ({ path, isLink }) =>
        `${readable(file.path)}/`.startsWith(`${path}/`) && (isLink || readable(file.path) === path),
    ),
  );
}

/** The change's edits to instruction files, and to the files that those imported or linked to before it. */
export async function editedInstructions(commits: Commits, start: string, commit: string): Promise<FileChange[]> {
  const references: Reference[] = [];
  const read = new Set<string>();
  // The loop also visits the files that it appends.
  const files = await commits.files(start, INSTRUCTIONS);
  for (const file of files) {
    if (read.has(file.path)) continue;
    read.add(file.path);
    const found = await referencesIn(commits, start, file);
    references.push(...found);
    files.push(...(await broughtIn(found, (pathspecs) => commits.files(start, pathspecs))));
  }
  const edited = (pathspecs: string[]): Promise<FileChange[]> => commits.changes(start, commit, [], pathspecs);
  const edits = [...(await edited(INSTRUCTIONS)), ...(await broughtIn(references, edited))];
  return [...new Map(edits.map((edit) => [edit.path, edit])).values()];
}
