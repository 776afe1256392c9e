import type { Reviewer } from "../shared/reviewers.ts";
import { WORDING } from "../shared/wording.ts";

/** A file for `~/.codex/agents`. These JSON strings are TOML strings too. */
export function reviewerFile({ name, description, body }: Reviewer): string {
  const role = {
    name,
    description,
    sandbox_mode: "read-only",
    developer_instructions: `${body}\n${WORDING.reviewerShell}`,
  };
  return Object.entries(role)
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
    .join("");
}
