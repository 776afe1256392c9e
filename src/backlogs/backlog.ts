import type { BacklogKind, ImportedStatus } from "../contract/backlog.ts";
import type { Planning } from "../contract/imported-planning.ts";
import type { Exported } from "../contract/project-export.ts";
import type { Priority } from "../contract/vocabulary.ts";
import type { Remark } from "./remarks.ts";

/**
 * What every reader makes of its files. A reader only translates: it leaves text at any length, and links as the file
 * has them. Chorus's limits, links that lead nowhere, repeated ids and cycles are dealt with once, by `planImport`.
 */
export interface Backlog {
  kind: BacklogKind;
  items: BacklogItem[];
  /** Only Chorus's own export has it. */
  planning?: Planning;
  /** What the reader skipped or had to assume. */
  remarks: Remark[];
}

export interface BacklogItem {
  /** What its source calls it, such as `TES-25`, `#22` or `3.1`. For a source without ids, its row or line. */
  id: string;
  /** The id is a place in the file, which shifts when another item is put before it. */
  isPosition?: boolean;
  /** Where ids start again, as with each tag of Task Master or each `tasks.md`. Links stay within a list. */
  list?: string;
  /** The 25 of `TES-25` or `#25`, which its key keeps if it can. Only for numbers that people quote. */
  number?: number;
  title: string;
  /** Markdown. */
  description: string;
  /** What has no place in Chorus, such as labels, the assignee or a link that does not block. It ends the description. */
  details: Detail[];
  status: ImportedStatus;
  priority?: Priority;
  /** Agent hours. Another tool's estimate is in other units, and so is a detail. */
  storyPoints?: number;
  criteria: BacklogCriterion[];
  comments: BacklogComment[];
  /** The ids of the items that block it. */
  dependsOn: string[];
  /** The ids of the items that it blocks, for a source that lists a link on that side. */
  blocks?: string[];
  parent?: string;
  /** Its page in the source. */
  url?: string;
  /** In ISO 8601, where the source leaves no doubt about it. Any other date is a detail. */
  createdAt?: string;
  /** It comes from Chorus's own export, so its text and its place in the list are already as they should be. */
  exported?: Pick<Exported<"task">, "key" | "proposalUuid" | "fromApproval" | "references">;
}

/** Both are plain text. */
export type Detail = [name: string, value: string];

export interface BacklogCriterion {
  description: string;
  /** It is ticked in the source. That is recorded in the description, and is no mark in Chorus. */
  ticked?: boolean;
  /** True unless it says otherwise. */
  required?: boolean;
  check?: string;
}

export interface BacklogComment {
  author?: string;
  /** In ISO 8601. */
  createdAt?: string;
  /** Markdown. */
  text: string;
}
