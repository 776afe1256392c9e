/** What the readers of backlogs, the server and the web app agree on. docs/import.md describes each kind. */

export const BACKLOG_KINDS = [
  "beads",
  "task-master",
  "backlog-md",
  "tasks-md",
  "jira",
  "linear",
  "github",
  "csv",
  "chorus",
] as const;
export type BacklogKind = (typeof BACKLOG_KINDS)[number];

export const BACKLOG_KIND_NAMES: Record<BacklogKind, string> = {
  beads: "Beads",
  "task-master": "Task Master",
  "backlog-md": "Backlog.md",
  "tasks-md": "tasks.md",
  jira: "Jira",
  linear: "Linear",
  github: "GitHub",
  csv: "CSV",
  chorus: "Chorus",
};

/** Work that was under way arrives open. */
export const IMPORTED_STATUSES = ["open", "done", "closed"] as const;
export type ImportedStatus = (typeof IMPORTED_STATUSES)[number];

/** For one import. */
export const IMPORT_LIMITS = { items: 25_000, dependencies: 100_000, bytes: 100 * 1024 * 1024 } as const;
