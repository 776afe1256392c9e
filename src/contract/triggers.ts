/** The tools after which a plugin's reminder may be due. The build writes them to `plugins/wording.json` as `triggers`. */
export const TRIGGERS = {
  proposalSubmitted: ["chorus_pm_submit_proposal"],
  taskSubmitted: ["chorus_finish_task", "chorus_submit_for_verify"],
  /** These submit only when asked for the status `to_verify`. */
  taskMoved: ["chorus_update_task", "chorus_report_work"],
  taskVerified: ["chorus_review_task", "chorus_admin_verify_task"],
};

/** `tool` may have a client's prefix. */
export function isOneOf(tools: string[], tool: string): boolean {
  return tools.some((name) => tool.endsWith(name));
}

/** Whether a call asks to submit a task. The server takes a status in any letter case. */
export function submitsTask(tool: string, { status }: Record<string, unknown>): boolean {
  if (isOneOf(TRIGGERS.taskSubmitted, tool)) return true;
  return isOneOf(TRIGGERS.taskMoved, tool) && String(status).trim().toLowerCase() === "to_verify";
}
