import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { ClientError } from "../client/errors.ts";
import { readText } from "../client/text-file.ts";
import { readFrontMatter } from "./front-matter.ts";

export interface SpecFile {
  /** Its lasting name within the change, whatever its letter case, and wherever an archive has moved it. */
  id: string;
  path: string;
  type: string;
  title: string;
  /** A comment in its front matter that may have been meant as a part of the title. */
  leftOut?: string;
  content: string;
  documentUuid?: string;
}

export interface SpecFolder {
  kind: "openspec" | "spec-lite";
  path: string;
  /** The line of a proposal's description that names this folder. */
  locator: string;
  files: SpecFile[];
  /** Markdown files that look as if they were meant to be mirrored. */
  skipped: string[];
  /** OpenSpec's tasks.md, whose sections become task drafts. */
  tasks?: { path: string; slug: string };
}

const LABELS = new Map([
  ["prd", "PRD"],
  ["tech_design", "Design"],
  ["adr", "ADR"],
  ["spec", "Spec"],
  ["guide", "Guide"],
]);

const OPENSPEC_TYPES = new Map([
  ["proposal.md", "prd"],
  ["design.md", "tech_design"],
]);

const OPENSPEC = /^(.*\/openspec)\/changes\/(?:archive\/\d{4}-\d\d-\d\d-([^/]+)|(?!archive$)([^/]+))$/i;
const SPEC_LITE = /\/(\.chorus\/specs\/[^/]+\/\d{4}-\d\d-\d\d-([^/]+))$/i;

/** The text as Chorus holds it, so that a checkout on another system changes nothing. */
export function normalized(text: string): string {
  return text
    .replace(/^\uFEFF/, "")
    .replaceAll("\0", "\uFFFD")
    .replace(/\r\n?/g, "\n")
    .replace(/^(?:[ \t]*\n)+/, "");
}

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** The Markdown files in a folder, as paths from it with forward slashes. */
function markdownIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((name) => name.replaceAll(sep, "/"))
    .filter((name) => /\.md$/i.test(name) && !basename(name).startsWith("."))
    .sort();
}

/** The newest archived copy of a change that is no longer in its place. */
function archivedCopy(root: string, slug: string): string | undefined {
  const archive = join(root, "changes", "archive");
  const names = isFolder(archive) ? readdirSync(archive).sort() : [];
  const name = names.findLast((name) => name.replace(/^\d{4}-\d\d-\d\d-/, "") === slug || name === slug);
  return name && join(archive, name);
}

async function readOpenSpec(path: string, root: string, slug: string): Promise<SpecFolder> {
  const isArchived = basename(dirname(path)).toLowerCase() === "archive";
  const lasting = isArchived && isFolder(join(root, "specs")) ? markdownIn(join(root, "specs")) : [];
  const folder: SpecFolder = {
    kind: "openspec",
    path,
    locator: `OpenSpec change slug: ${slug}`,
    files: [],
    skipped: [],
  };
  for (const name of markdownIn(path)) {
    const id = name.toLowerCase();
    const capability = /^specs\/(.+)\/spec\.md$/.exec(id)?.[1];
    const type = capability ? "spec" : OPENSPEC_TYPES.get(id);
    if (!type) {
      if (id === "tasks.md") folder.tasks = { path: join(path, name), slug };
      else if (id.startsWith("specs/")) folder.skipped.push(join(path, name));
      continue;
    }
    const merged = lasting.find((candidate) => `specs/${candidate.toLowerCase()}` === id);
    const source = merged ? join(root, "specs", merged) : join(path, name);
    const title = `${LABELS.get(type)}: ${capability ?? slug}`;
    folder.files.push({ id, path: source, type, title, content: normalized(await readText(source)) });
  }
  return folder;
}

async function readSpecLite(path: string, fromRoot: string, slug: string): Promise<SpecFolder> {
  const folder: SpecFolder = { kind: "spec-lite", path, locator: `Spec-lite: ${fromRoot}/`, files: [], skipped: [] };
  for (const name of markdownIn(path)) {
    const source = join(path, name);
    const type = name.toLowerCase().slice(0, -".md".length).replace(/[ -]/g, "_");
    if (!LABELS.has(type)) {
      folder.skipped.push(source);
      continue;
    }
    const { body, title, leftOut, documentUuid } = readFrontMatter(await readText(source), source);
    folder.files.push({
      id: `${type}.md`,
      path: source,
      type,
      title: title ?? `${LABELS.get(type)}: ${slug}`,
      leftOut,
      content: normalized(body),
      documentUuid: documentUuid?.toLowerCase(),
    });
  }
  return folder;
}

function read(given: string): Promise<SpecFolder> {
  const path = resolve(given);
  const slashed = path.replaceAll(sep, "/");
  const [, root, archivedSlug, openSlug] = OPENSPEC.exec(slashed) ?? [];
  const [, fromRoot, liteSlug] = SPEC_LITE.exec(slashed) ?? [];
  const slug = archivedSlug ?? openSlug;
  const found = isFolder(path) ? path : root && slug && archivedCopy(root, slug);
  if (!found) throw new ClientError(`${given} is not a folder. Give its path from the current directory.`);
  if (root && slug) return readOpenSpec(found, root, slug);
  if (fromRoot && liteSlug) return readSpecLite(found, fromRoot, liteSlug);
  throw new ClientError(
    `${given} is not one change's folder. Give openspec/changes/<slug>, or .chorus/specs/<slug>/<YYYY-MM-DD>-<change-slug>.`,
  );
}

/** Reads what a change's folder mirrors. Its path tells which kind it is. */
export async function readSpecFolder(given: string): Promise<SpecFolder> {
  const folder = await read(given);
  if (folder.files.length === 0 && !folder.tasks) {
    const names =
      folder.kind === "openspec"
        ? "proposal.md, design.md or specs/<capability>/spec.md"
        : [...LABELS.keys()].map((type) => `${type}.md`).join(", ");
    throw new ClientError(`${given} has nothing to mirror. Write one of these: ${names}.`);
  }
  for (const file of folder.files) {
    if (!file.content.trim()) throw new ClientError(`${file.path} holds no text. Write it, or remove it.`);
    const twin = folder.files.find(({ id }) => id === file.id);
    if (twin !== file) throw new ClientError(`${twin?.path} and ${file.path} would be one document. Keep one of them.`);
  }
  return folder;
}
