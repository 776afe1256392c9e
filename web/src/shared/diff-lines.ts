export interface DiffLine {
  kind: "added" | "removed" | "context" | "note";
  text: string;
  before?: number;
  after?: number;
}

export interface DiffFile {
  name: string | undefined;
  lines: DiffLine[];
}

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,\d+)? @@/;

function pathIn(header: string): string | undefined {
  const path = header
    .slice(4)
    .replace(/\t.*/, "")
    .replace(/^[ab]\//, "");
  return path === "/dev/null" ? undefined : path;
}

/**
 * Sorts a unified diff into files and numbered lines. Agents cut diffs short and miscount hunks, which a patch
 * parser refuses or skips, and a reviewer must see all that was sent: whatever fits nowhere is kept as a note.
 */
export function readDiff(diff: string): DiffFile[] {
  const rows = diff.replace(/\r?\n$/, "").split(/\r?\n/);
  let file: DiffFile = { name: undefined, lines: [] };
  const files = [file];
  let next: { before: number; after: number; end: number } | undefined;
  let awaitsPaths = false;

  function startFile(name: string | undefined): void {
    file = { name, lines: [] };
    files.push(file);
    next = undefined;
  }

  for (let index = 0; index < rows.length; index++) {
    const [text = "", following = ""] = [rows[index], rows[index + 1]];
    const hunk = HUNK.exec(text);
    const isInHunk = next && next.before < next.end;
    if (text.startsWith("diff --git ")) {
      startFile(text.slice(text.lastIndexOf(" b/") + 1).replace(/^b\//, ""));
      awaitsPaths = true;
    } else if (text.startsWith("--- ") && following.startsWith("+++ ") && !isInHunk) {
      if (!awaitsPaths) startFile(undefined);
      file.name = pathIn(following) ?? pathIn(text);
      awaitsPaths = false;
      index++;
    } else if (hunk) {
      next = { before: Number(hunk[1]), after: Number(hunk[3]), end: Number(hunk[1]) + Number(hunk[2] ?? 1) };
      awaitsPaths = false;
      file.lines.push({ kind: "note", text });
    } else if (text.startsWith("+")) file.lines.push({ kind: "added", text, after: next && next.after++ });
    else if (text.startsWith("-")) file.lines.push({ kind: "removed", text, before: next && next.before++ });
    else if (text.startsWith(" ") || text === "")
      file.lines.push({ kind: "context", text, before: next && next.before++, after: next && next.after++ });
    else if (!(awaitsPaths && /^index [0-9a-f]+\.\.[0-9a-f]+( \d+)?$/.test(text)))
      file.lines.push({ kind: "note", text });
  }
  return files.filter(({ name, lines }) => name !== undefined || lines.some(({ text }) => text !== ""));
}
