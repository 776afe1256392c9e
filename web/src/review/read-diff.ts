import { readGitPath, readPath } from "./paths.ts";

export interface Line {
  kind: "added" | "removed" | "context";
  /** Without its sign. In a file with CRLF, it ends in the CR. */
  text: string;
  before?: number;
  after?: number;
  lacksNewline?: boolean;
}

/** A hunk, headed by its `@@` line. Text that is no part of a diff is a heading with no lines. */
export interface Hunk {
  heading: string;
  lines: Line[];
}

export interface DiffFile {
  /** Undefined for text that names no file. */
  path: string | undefined;
  oldPath?: string;
  status?: "added" | "deleted" | "renamed" | "copied";
  oldMode?: string;
  newMode?: string;
  /** Git's hashes of the content before and after. */
  oldBlob?: string;
  newBlob?: string;
  isBinary?: boolean;
  /** Part of its change may be missing, or wrongly numbered: it was cut short, or its hunks are miscounted. */
  isDoubtful?: boolean;
  hunks: Hunk[];
}

const HUNK = /^@@ -(\d{1,9})(?:,(\d+))? \+(\d{1,9})(?:,(\d+))? @@/;
const KINDS: Record<string, Line["kind"]> = { "+": "added", "-": "removed", " ": "context", "": "context" };

/** What each of git's header lines says of its file. */
const HEADERS: [RegExp, (first: string, second: string) => Partial<DiffFile>][] = [
  [/^index ([0-9a-f]+)\.\.([0-9a-f]+)(?: \d+)?$/, (oldBlob, newBlob) => ({ oldBlob, newBlob })],
  [/^new file mode (\d+)$/, (newMode) => ({ status: "added", newMode })],
  [/^deleted file mode (\d+)$/, (oldMode) => ({ status: "deleted", oldMode })],
  [/^old mode (\d+)$/, (oldMode) => ({ oldMode })],
  [/^new mode (\d+)$/, (newMode) => ({ newMode })],
  [/^rename from (.+)/s, (path) => ({ status: "renamed", oldPath: readPath(path) })],
  [/^copy from (.+)/s, (path) => ({ status: "copied", oldPath: readPath(path) })],
  [/^(?:rename|copy) to (.+)/s, (path) => ({ path: readPath(path) })],
  [/^(?:dis)?similarity index \d+%$/, () => ({})],
  [/^Binary files .+ differ$|^GIT binary patch$/, () => ({ isBinary: true })],
];

class Reader {
  #file: DiffFile = { path: undefined, hunks: [] };
  readonly files = [this.#file];
  /** The hunk that takes the next line. */
  #hunk: Hunk | undefined;
  /** The numbers of its next line, and how many lines its heading still promises. */
  #count: { before: number; after: number; oldLeft: number; newLeft: number } | undefined;
  /** Set between a `diff --git` line and the end of the headers under it. */
  #gitHeader: { prefix: RegExp | undefined } | undefined;

  /** Returns how many of the two rows it has taken. */
  read(row: string, following: string): number {
    const bare = row.replace(/\r$/, "");
    if (row.startsWith("diff --git ")) this.#startGitFile(bare);
    else if (row.startsWith("--- ") && following.startsWith("+++ ") && !this.#awaitsBothSides()) {
      this.#readNames(bare, following.replace(/\r$/, ""));
      return 2;
    } else if (row.startsWith("@@")) this.#startHunk(bare);
    else if (!this.#readHeader(bare) && !this.#readLine(row, bare)) this.#keepAsText(bare);
    return 1;
  }

  endHunk(): void {
    if (this.#count?.oldLeft || this.#count?.newLeft) this.#file.isDoubtful = true;
    this.#hunk = this.#count = undefined;
  }

  /** A removed `-- a` and an added `++ b` look like the names of a file. */
  #awaitsBothSides(): boolean {
    return this.#count !== undefined && this.#count.oldLeft > 0 && this.#count.newLeft > 0;
  }

  #startFile(path: string | undefined): void {
    this.endHunk();
    this.#file = { path, hunks: [] };
    this.files.push(this.#file);
  }

  #startGitFile(row: string): void {
    const { path, prefix } = readGitPath(row.slice("diff --git ".length));
    this.#startFile(path);
    this.#gitHeader = { prefix };
  }

  #readNames(...rows: [string, string]): void {
    const prefix = this.#gitHeader ? this.#gitHeader.prefix : /^[ab]\//;
    if (!this.#gitHeader) this.#startFile(undefined);
    this.#gitHeader = undefined;
    const [before, after] = rows
      .map((row) => readPath(row.slice(4)))
      .map((name) => (name === "/dev/null" ? undefined : prefix ? name.replace(prefix, "") : name));
    if (!this.#file.oldPath) this.#file.path = after ?? before;
    if (before === undefined) this.#file.status = "added";
    if (after === undefined) this.#file.status = "deleted";
  }

  #readHeader(row: string): boolean {
    if (!this.#gitHeader) return false;
    for (const [pattern, read] of HEADERS) {
      const match = pattern.exec(row);
      if (!match) continue;
      Object.assign(this.#file, read(match[1] ?? "", match[2] ?? ""));
      return true;
    }
    return false;
  }

  #startHunk(heading: string): void {
    this.endHunk();
    this.#gitHeader = undefined;
    this.#hunk = { heading, lines: [] };
    this.#file.hunks.push(this.#hunk);
    const [, before, oldLeft = 1, after, newLeft = 1] = HUNK.exec(heading) ?? [];
    if (before) this.#count = { before: +before, after: Number(after), oldLeft: +oldLeft, newLeft: +newLeft };
    else this.#file.isDoubtful = true;
  }

  #readLine(row: string, bare: string): boolean {
    const last = this.#hunk?.lines.at(-1);
    if (last && row.startsWith("\\ ")) {
      last.lacksNewline = true;
      return true;
    }
    const kind = KINDS[bare.slice(0, 1)];
    // An empty row is a blank line that has lost its space, unless the hunk is complete.
    if (!kind || (bare === "" && this.#count && !this.#awaitsBothSides())) return false;
    if (!this.#hunk) {
      if (kind === "context" || this.#file.path === undefined) return false;
      this.#startHunk("");
    }
    const line: Line = { kind, text: row.slice(1) };
    const count = this.#count;
    if (count && kind !== "added") [line.before, count.oldLeft] = [count.before++, count.oldLeft - 1];
    if (count && kind !== "removed") [line.after, count.newLeft] = [count.after++, count.newLeft - 1];
    this.#hunk?.lines.push(line);
    return true;
  }

  #keepAsText(row: string): void {
    const last = this.#file.hunks.at(-1);
    const continuesText = last && !this.#hunk && last.lines.length === 0;
    if (continuesText) last.heading += `\n${row}`;
    if (continuesText || row === "") return;
    this.endHunk();
    // It may say that something is left out, and how many lines is not known.
    if (!this.#file.isBinary) this.#file.isDoubtful = true;
    this.#file.hunks.push({ heading: row, lines: [] });
  }
}

/**
 * Sorts a unified diff into files and numbered lines. Agents cut diffs short and miscount hunks, which a patch
 * parser refuses or skips, and a reviewer must see all that was sent: whatever fits nowhere is kept as text.
 */
export function readDiff(diff: string): DiffFile[] {
  // Where even the headers end in CRLF, that came with the transport, and not from the files.
  const lineEnd = /(?<!\r)\n/.test(diff) ? "\n" : "\r\n";
  const rows = diff.split(lineEnd);
  if (rows.at(-1) === "") rows.pop();
  const reader = new Reader();
  for (let index = 0; index < rows.length; ) index += reader.read(rows[index] ?? "", rows[index + 1] ?? "");
  reader.endHunk();
  return reader.files.filter(({ path, hunks }) => path !== undefined || hunks.length > 0);
}

export function linesOf({ hunks }: DiffFile): Line[] {
  return hunks.flatMap(({ lines }) => lines);
}
