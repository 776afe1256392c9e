/**
 * All that an import says about a file, as a remark in its summary or as its reason to refuse. The command prints these
 * sentences, and the web app translates them. Each `{{name}}` is filled from the remark's `values`.
 */
export const SENTENCES = {
  too_many_items: "It has {{found}} items, and one import takes at most {{limit}}. Split it into several files.",
  too_large: "It is {{found}} MiB, and one import takes at most {{limit}} MiB. Split it into several files.",
  too_many_dependencies:
    "It has {{found}} dependencies, and one import takes at most {{limit}}. Split it into several files.",
  cycle: "These items wait for each other in a cycle: {{cycles}}. Remove one link of each cycle.",
  finished_in_cycle:
    "{{item}} is finished, and its link to {{other}} would close the cycle {{cycle}}. That link is only in its description.",
  parent_in_cycle: "{{item}} does not wait for its child {{other}}, since that would close the cycle {{cycle}}.",
  link_outside:
    "{{item}} links to {{other}}, which is neither in the file nor in the project. That link is only in its description.",
  link_to_itself: "{{item}} links to itself. That link is only in its description.",
  link_from_started: "{{item}} is no longer open in Chorus, so it does not wait for {{other}}.",
  repeated_item: "{{item}} is in the file more than once, and is imported once.",
  repeated_id: "{{item}} has the id of an earlier item. Both are imported, and links lead to the earlier one.",
  renamed_since: '{{item}} was imported before, and the file now calls it "{{title}}". Its task is left as it is.',
  gone_since: "{{item}} was imported before, and has been deleted or moved since. It is not brought back.",
  known_by_title:
    "Items with the title of one that was imported before ({{found}}) were skipped, though the rest of their list differs: {{titles}}. If they are other work, give them other titles.",
  namesakes:
    "Items with the title of an earlier task ({{found}}) count as new, because their id or their list differs: {{titles}}. If they are the same work, take them out of the file.",
  keys_taken:
    "Items whose key this project has already used or passed ({{found}}) get a new one. So {{key}} in a text will not lead to its item, and may lead to another task or idea.",
  no_title: "{{item}} has no title, so it is named after its text or its id.",
  long_title: "{{item}} has a longer title than a task can. The whole title is in its description.",
  many_criteria: "{{item}} has more criteria than a task can. The rest are in its description.",
  long_description: "{{item}} has a longer description than a task can. The rest is in its first comments.",
  unknown_status: 'Chorus does not know the status "{{status}}", so the items that have it ({{found}}) arrive open.',

  // CSV
  no_title_column:
    'No header with a title column was found. The file starts with "{{start}}". Name the column of titles "Title".',
  unclosed_quote:
    "The row on line {{line}} has a cell that starts with a quotation mark and does not end with one. Add the closing mark, and double any mark inside the cell.",
  row_too_long:
    "The row on line {{line}} has {{found}} cells, and the header has {{expected}}. Put quotation marks around the cell that contains the separator, or add the missing column to the header.",
  row_may_be_shifted:
    "The row on line {{line}} has more cells than the header. The extra ones are empty, but check that its values are in the right columns.",
  line_above_header: 'Line {{line}} is above the header, and was skipped: "{{text}}".',
  repeated_header: "Line {{line}} is another header. The rows below it were read by its columns.",
  row_without_title: 'The row on line {{line}} has no title, and was skipped: "{{text}}".',
  row_of_totals: 'The row on line {{line}} sums up the others, and was skipped: "{{text}}".',
  columns_left_out: "These columns hold only the tracker's own records, and were left out: {{columns}}.",
  unclear_link_column:
    'The column "{{column}}" does not say which item blocks the other, so its links are kept in the description. To make them dependencies, name it "Blocked by" or "Blocks".',

  // JSON and Markdown
  unknown_priority:
    'Chorus does not know the priority "{{priority}}", so the items that have it ({{found}}) keep it in their description.',
  put_off:
    'Items that are "{{status}}" ({{found}}) arrive open, so agents may take them. Close those that should wait.',
  record_skipped: "Record {{position}} of {{file}} was skipped, because it has neither an id nor a title.",
  not_work: "{{item}} was skipped, because it is not work to do ({{sort}}).",
  link_does_not_block: 'Links of the type "{{type}}" ({{found}}) do not block, and are kept in the description.',
  several_tags: "The tasks of every tag were read: {{tags}}. To leave a tag out, remove it from a copy of the file.",
  parent_cancelled: "Unfinished subtasks of a cancelled task ({{found}}) arrive closed.",
  number_means_task: "Subtask {{item}} depends on {{other}}, which was read as task {{other}} and not as a subtask.",
  archived_unfinished: "Items that were archived unfinished ({{found}}) arrive closed.",
  documents_skipped: "Documents, decisions and milestones ({{found}}) were skipped, because they are not tasks.",
  order_is_dependency:
    "The order of a tasks.md became dependencies: a task waits for the one before it, and tasks marked [P] run side by side.",
  sections_skipped: "These sections of {{file}} hold no task, and were skipped (with their lines): {{sections}}.",
  examples_skipped: "Checkboxes in code or comments of {{file}} were not made tasks. They are on lines {{lines}}.",
  struck_out: "Tasks that are struck out ({{found}}) arrive closed.",
  no_state: 'Issues without a state ({{found}}) arrive open. If some are closed, export them with "state" in --json.',
  default_limit:
    "{{file}} has exactly {{limit}} issues, which is where gh stops. If there are more, add --limit 25000.",
  links_cut_short: "The file lists only some of the issues that are linked to {{item}}. Add the other links in Chorus.",
  blockers_in_text: 'Lines such as "Blocked by #12" in the text of issues ({{found}}) became dependencies.',

  // Chorus's own export
  export_too_new: "{{file}} was exported by a newer release of Chorus. Upgrade this one to import it.",
  export_damaged: "{{file}} is not as Chorus exported it: {{field}} is missing or wrong. Export the project again.",
  several_exports: "There are several exports of a project. Import one at a time.",
  proposal_was_pending: "The proposal {{item}} was waiting for approval, and arrives as a draft. Submit it again.",
  record_outside:
    "{{item}} links to {{other}}, which is neither in the file nor in the project. That link is left out.",

  // Files and folders
  no_backlog_in_folder:
    "The folder holds no backlog of Beads, Task Master, Backlog.md, Spec Kit, Kiro or OpenSpec in its usual place. Choose the file itself.",
  several_kinds: "There are backlogs of several kinds: {{kinds}}. Choose one kind, or the file or folder of one.",
  other_kind: "{{file}} is of the kind {{found}}, not {{asked}}. Leave the kind out, or choose another file.",
  file_empty: "{{file}} is empty. Export the backlog again.",
  file_is_packed: "{{file}} is a workbook or an archive. Save a workbook as CSV in UTF-8, and unpack an archive.",
  file_is_database: "{{file}} is a database. For Beads, run `bd export -o issues.jsonl` and import that file.",
  file_not_text:
    "{{file}} is not text in UTF-8, or in UTF-16 with a byte order mark. Save it as UTF-8 (in Excel, as “CSV UTF-8”).",
  file_has_nul:
    "{{file}} has a NUL character on line {{line}}. If the file is UTF-16, save it as UTF-8. Otherwise remove that character.",
  file_not_recognised: "{{file}} is no backlog that Chorus knows. A table needs a header with a column named Title.",
  json_broken: "{{file}} is not valid JSON at line {{line}}. Correct that line, or export the backlog again.",
  json_not_recognised:
    "{{file}} is JSON, but not that of Beads, Task Master, `gh issue list` or Chorus. Export it from one of them, or as CSV with a column named Title.",
  markdown_not_recognised:
    "{{file}} holds no task. Write each task as a checkbox, such as “- [ ] Add the form”, or choose a Backlog.md folder.",
  file_skipped: "{{file}} was skipped, because it holds no task of the kind {{kind}}.",
} as const;

export interface Remark {
  id: keyof typeof SENTENCES;
  values: Record<string, string | number>;
}

export function remark(id: Remark["id"], values: Remark["values"] = {}): Remark {
  return { id, values };
}

export function sentenceOf({ id, values }: Remark): string {
  return SENTENCES[id].replace(/\{\{(\w+)\}\}/g, (_, name: string) => values[name]?.toLocaleString("en") ?? "");
}

/** The backlog cannot be imported as it is. The sentence names the cause and the remedy. */
export class BacklogError extends Error {
  readonly remark: Remark;

  constructor(id: Remark["id"], values?: Remark["values"]) {
    super(sentenceOf(remark(id, values)));
    this.remark = remark(id, values);
  }
}
