import { BACKLOG_KIND_NAMES, type BacklogKind } from "../contract/backlog.ts";
import type { Backlog } from "./backlog.ts";
import { backlogMdReader } from "./backlog-md.ts";
import { beadsReader } from "./beads.ts";
import { chorusReader } from "./chorus.ts";
import { csvReader, jiraReader, linearReader } from "./csv/readers.ts";
import { githubReader } from "./github.ts";
import { BacklogError, remark } from "./remarks.ts";
import { type BacklogFile, openFile, type Reader, type SourceFile } from "./source-file.ts";
import { taskMasterReader } from "./task-master.ts";
import { tasksMdReader } from "./tasks-md/reader.ts";

/** A file is of the first kind that recognises it, so the readers that take almost anything come last. */
const READERS: Reader[] = [
  chorusReader,
  taskMasterReader,
  beadsReader,
  githubReader,
  backlogMdReader,
  tasksMdReader,
  jiraReader,
  linearReader,
  csvReader,
];

const NOT_RECOGNISED = {
  json: "json_not_recognised",
  markdown: "markdown_not_recognised",
  table: "file_not_recognised",
} as const;

function recognises(reader: Reader, file: SourceFile): boolean {
  return file.text !== "" && reader.syntax === file.syntax && reader.recognises(file);
}

function readerOf(file: SourceFile): Reader | undefined {
  return READERS.find((reader) => recognises(reader, file));
}

function refusalOf(file: SourceFile): BacklogError {
  const isEmpty = !file.text || (file.syntax === "json" && file.records.length === 0);
  return new BacklogError(isEmpty ? "file_empty" : NOT_RECOGNISED[file.syntax], { file: file.path });
}

type Choice = [reader: Reader, files: SourceFile[]];

function byContent(files: SourceFile[], first: SourceFile): Choice {
  const readers = files.map(readerOf);
  const [reader, ...others] = READERS.filter((one) => readers.includes(one));
  if (!reader) throw refusalOf(first);
  if (others.length > 0) {
    const kinds = [reader, ...others].map((one) => `${one.kind} (${files[readers.indexOf(one)]?.path})`);
    throw new BacklogError("several_kinds", { kinds: kinds.join(", ") });
  }
  return [reader, files.filter((_, index) => readers[index])];
}

/** A person's word settles what a table is, unless its header is plainly that of another tool. */
function byKind(files: SourceFile[], first: SourceFile, kind: BacklogKind): Choice {
  const reader = READERS.find((one) => one.kind === kind);
  const fitting = files.filter((file) => {
    const found = readerOf(file);
    if (!reader || !file.text || file.syntax !== reader.syntax) return false;
    return found === reader || (file.syntax === "table" && (kind === "csv" || !found || found.kind === "csv"));
  });
  if (reader && fitting.length > 0) return [reader, fitting];
  const found = readerOf(first);
  if (!found) throw refusalOf(first);
  const names = { asked: BACKLOG_KIND_NAMES[kind], found: BACKLOG_KIND_NAMES[found.kind] };
  throw new BacklogError("other_kind", { file: first.path, ...names });
}

/**
 * Reads one backlog from a file, or from those files of a folder that `isWorthLoading`. Without `kind`, their content
 * tells it. It throws a `BacklogError` if they hold no backlog, or backlogs of several kinds.
 */
export function readBacklog(given: BacklogFile[], kind?: BacklogKind): Backlog {
  const byPath = new Intl.Collator("en", { numeric: true });
  const files = given.map(openFile).sort((a, b) => byPath.compare(a.path, b.path));
  const [first] = files;
  if (!first) throw new BacklogError("no_backlog_in_folder");

  const [reader, chosen] = kind ? byKind(files, first, kind) : byContent(files, first);
  const backlog = reader.read(chosen);
  const read = new Set(chosen);
  const skipped = files
    .filter((file) => !read.has(file))
    .map(({ path }) => remark("file_skipped", { file: path, kind: BACKLOG_KIND_NAMES[reader.kind] }));
  return { ...backlog, kind: reader.kind, remarks: [...skipped, ...backlog.remarks] };
}
