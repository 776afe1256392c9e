/**
 * Where the tools keep their backlogs. Each path here starts with the name of the folder that was chosen, as a
 * browser's `webkitRelativePath` does: `shop/.beads/issues.jsonl`, or `.beads/issues.jsonl`.
 */

const LAYOUTS = [
  /^(\.beads\/)?(issues|beads)\.jsonl$/i,
  /^(\.taskmaster\/)?(tasks\/)?tasks\.json$/i,
  /^\.?backlog\/(tasks|completed|drafts|archive|docs|decisions|milestones)\/.+\.md$/i,
  /^((archive\/)?(tasks|completed|drafts)\/)?[a-z]+-\d[\d.]*( - [^/]*)?\.md$/i,
  /^((\.kiro|\.specify|docs)\/)?specs\/(.+\/)?tasks\.md$/i,
  /^((openspec\/)?changes|archive)\/.+\/tasks\.md$/i,
  /^tasks\.md$/i,
];

const FIRST_FOLDER =
  /^(\.beads|\.taskmaster|\.?backlog|tasks|completed|drafts|archive|\.kiro|\.specify|docs|specs|openspec|changes)$/i;

const NEVER = /\/(node_modules|\.git)(\/|$)/;

/** A walk can skip every other folder, with all that is in it. */
export function isWorthWalking(folder: string): boolean {
  const [chosen = "", first] = folder.split("/");
  return first === undefined || (!NEVER.test(folder) && (FIRST_FOLDER.test(chosen) || FIRST_FOLDER.test(first)));
}

/** For the files of a folder. A file that a person chose by itself is read whatever its name. */
export function isWorthLoading(path: string): boolean {
  const inside = path.slice(path.indexOf("/") + 1);
  return !NEVER.test(path) && LAYOUTS.some((layout) => layout.test(path) || layout.test(inside));
}
