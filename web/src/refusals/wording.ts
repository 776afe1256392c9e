import i18next from "i18next";
import { type ErrorCode, HTTP_STATUS } from "../../../src/contract/api.ts";
import type { FieldIssue, Reason, ReasonId, Reasons } from "../../../src/contract/reasons.ts";
import { permissionName } from "../settings/permission-name.ts";
import en from "./en.ts";

/** Puts what the server says as data into the reader's language. The server's own sentences are never shown. */

type Placeholders<Text> = Text extends `${string}{{${infer Slot}}}${infer Rest}`
  ? (Slot extends `${infer Name},${string}` ? Name : Slot) | Placeholders<Rest>
  : never;

type Sentences = typeof en.reason;

/** Does not compile while a reason has no sentence, or a sentence has a placeholder that its reason cannot fill. */
const SENTENCES: {
  [Id in ReasonId]: Placeholders<Sentences[Id]> extends keyof Reasons[Id] | "next" ? string : never;
} = en.reason;

i18next.addResourceBundle("en", "refusals", en);
const t = i18next.getFixedT(null, ["refusals", "shared"]);

/** The parameters that are a program's names, as the screen calls them. */
function screenNames(reason: Reason): Record<string, string> {
  if ("taskStatus" in reason)
    return { taskStatus: t(`shared:taskStatus.${reason.taskStatus}`), next: t(`next.task.${reason.taskStatus}`) };
  if ("proposalStatus" in reason) {
    const status = reason.proposalStatus;
    return { proposalStatus: t(`shared:proposalStatus.${status}`), next: t(`next.proposal.${status}`) };
  }
  if ("ideaStatus" in reason) return { next: t(`next.idea.${reason.ideaStatus}`) };
  if ("entity" in reason) return { entity: t(`entity.${reason.entity}`) };
  if ("permission" in reason) return { permission: permissionName(reason.permission) };
  return {};
}

/** Undefined for a reason that is newer than this page, as after an upgrade of the server. */
export function reasonText(reason: Reason | undefined): string | undefined {
  if (!reason || !Object.hasOwn(SENTENCES, reason.id)) return undefined;
  return t(`reason.${reason.id}`, { replace: { ...reason, ...screenNames(reason) } });
}

function codeText(code: ErrorCode): string {
  switch (HTTP_STATUS[code as keyof typeof HTTP_STATUS]) {
    case 400:
      return t("code.BAD_REQUEST");
    case 401:
      return t("reason.signed_out");
    case 403:
      return t("code.FORBIDDEN");
    case 404:
      return t("code.NOT_FOUND");
    case 422:
      return t("reason.invalid_fields");
    default:
      return t("code.CONFLICT");
  }
}

function hasLabel(name: string | undefined): name is keyof typeof en.field {
  return name !== undefined && Object.hasOwn(en.field, name);
}

/** For where the text does not stand under its field. A list's item goes by the list, such as the third criterion. */
function withLabel(path: string, text: string): string {
  const item = [...path.matchAll(/(\w+)\[(\d+)\]/g)].findLast(([, list]) => hasLabel(list));
  const name = item?.[1] ?? path.split(".").at(-1);
  if (!hasLabel(name)) return t("reason.invalid_fields");
  const field = t(`field.${name}`);
  return item ? t("atItem", { field, number: Number(item[2]) + 1, text }) : t("atField", { field, text });
}

export interface Refusal {
  code: ErrorCode;
  reason?: Reason;
  details?: Record<string, unknown>;
}

/** `message` is about the whole refusal, and `fields` has a text for under each field at fault, by its dot path. */
export function refusalText({ code, reason, details }: Refusal): { message: string; fields: Record<string, string> } {
  const message = reasonText(reason) ?? codeText(code);
  if (reason?.id !== "invalid_fields") return { message, fields: reason?.field ? { [reason.field]: message } : {} };

  const fields: Record<string, string> = {};
  const issues = (details?.issues ?? []) as FieldIssue[];
  for (const issue of issues) fields[issue.field] ??= reasonText(issue.reason) ?? message;
  const labelled = Object.entries(fields).map(([path, text]) => withLabel(path, text));
  return { message: [...new Set(labelled)].join("\n"), fields };
}
