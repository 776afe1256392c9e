import { z } from "zod";
import { maskDiff } from "../../contract/masking/mask.ts";
import { isBlank } from "../../contract/text.ts";
import { documentText, masked, positiveInteger, textUpTo, uuidOf, webUrl } from "../../core/fields.ts";
import type { Context } from "../../core/operation.ts";
import { leaseSeconds } from "../projects/policy.ts";
import { sessionOfCall } from "../sessions/lookup.ts";
import type { Worker } from "./holder.ts";
import type { Work } from "./late-work.ts";

/** The inputs that a worker's calls share. */

export const sessionUuid = uuidOf("Session").optional();

export const leaseField = leaseSeconds.optional().describe("5 to 86400; default: the project's.");

export const workerFields = {
  sessionUuid,
  attempt: positiveInteger.optional().describe("From your claim; always send it."),
};

export const workStatus = z.enum(["in_progress", "to_verify"]).optional();

export const changeFields = {
  commit: masked(textUpTo(200).trim()).optional(),
  prUrl: masked(webUrl).optional(),
  diff: documentText.overwrite(maskDiff).optional().describe("At most 1 MiB."),
};

type Change = Pick<Work, "commit" | "prUrl" | "diff">;

/** A model with no commit or diff often sends an empty one, which must not take the place of the real one. */
export function changeOf({ commit, prUrl, diff }: Change): Change {
  return { commit: commit || undefined, prUrl, diff: isBlank(diff) ? undefined : diff };
}

export async function workerOf(context: Context, input: { sessionUuid?: string; attempt?: number }): Promise<Worker> {
  return { session: await sessionOfCall(context, input.sessionUuid), attempt: input.attempt };
}
