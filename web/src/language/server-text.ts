import { t } from "i18next";
import type { Result } from "../api/types.ts";

/** The server speaks English. Another language's `server` namespace translates what has a stable code. */

export function refusalText(code: string, text: string): string {
  // The text may start with its code, which is meant for programs.
  const message = text.replace(`${code.toLowerCase()}: `, "");
  return t(`server:refusal.${code.toUpperCase()}`, { defaultValue: "{{message}}", message });
}

export type Issue = Result<"validateProposal">["issues"][number];

export function issueText({ id, message, field, params }: Issue): string {
  return t(`server:issue.${id}`, { defaultValue: "{{message}}", message, title: field, ...params });
}
