import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import { LIMITS } from "../../contract/api.ts";
import { describeChecks, isRed } from "../../contract/delivery.ts";
import type { Objection } from "../../contract/shipping.ts";
import { clip, indented } from "../../contract/text.ts";
import type { Trial } from "../../contract/trial.ts";
import type { Context } from "../../core/operation.ts";
import { later } from "../../db/sending.ts";
import { insertTasks } from "../tasks/creating.ts";
import { type IdeaBranch, updateIdeaBranch } from "./idea-branches.ts";

/** The tasks that stand between a finished branch and its shipping. Each is built, checked and reviewed as any other. */

export interface Fix {
  title: string;
  description: string;
  criterion: string;
  /** Whether its worker starts with the base merged in. */
  bringsBase: boolean;
}

export function fixForTrial({ conflicts, checks }: Trial, base: string): Fix {
  const cause =
    conflicts.length > 0
      ? `These files conflict with newer work on the base:\n\n${indented(conflicts.join("\n"))}`
      : `These checks fail once the work is merged with the base:\n\n${indented(describeChecks(checks.filter(isRed)))}`;
  return {
    title: conflicts.length > 0 ? `Resolve the conflicts with ${base}` : `Make the checks pass together with ${base}`,
    description: `The finished work cannot ship as it is. The base has been merged into your worktree. Make the two fit together, and change nothing else.\n\n${cause}`,
    criterion: "What this branch added and what the base added both still work.",
    bringsBase: true,
  };
}

export function fixForObjections(objections: Objection[]): Fix {
  const paragraphs = objections.map(({ kind, source, text, url }) => {
    const heading = kind === "ci_failed" ? "A CI run has failed:" : "A reviewer asks for changes:";
    return `${heading}\n\n${indented([source, url, text].filter(Boolean).join("\n"))}`;
  });
  return {
    title: objections.every(({ kind }) => kind === "ci_failed")
      ? "Mend the failed CI run of the pull request"
      : "Make the changes that the pull request asks for",
    description: ["The work on this branch has a pull request, which cannot be merged yet.", ...paragraphs].join(
      "\n\n",
    ),
    criterion: "Each point in the description is dealt with.",
    bringsBase: false,
  };
}

const REQUEST_OPENING =
  "A person has read the whole change on this branch, and asks for these changes before it ships.\n\n";

/** The longest request that a task's description holds whole. */
export const REQUEST_LENGTH = LIMITS.text - REQUEST_OPENING.length;

export function fixForRequest(request: string): Fix {
  return {
    title: "Make the changes asked for before shipping",
    description: REQUEST_OPENING + request,
    criterion: "Each point in the description is dealt with.",
    bringsBase: false,
  };
}

/** The caller holds the structure lock, and then the branch's. */
export async function addFixTask(
  context: Context,
  branch: IdeaBranch,
  fix: Fix,
): Promise<{ uuid: string; title: string }> {
  const { db, caller } = context;
  const { projectUuid, ideaUuid } = branch;
  const sibling = await db
    .selectFrom("tasks")
    .select(["proposalUuid", "projectUuid"])
    .where("ideaBranchUuid", "=", branch.uuid)
    .orderBy(sql`status = 'done'`, "desc")
    .orderBy("seq", "desc")
    .executeTakeFirst();
  const [uuid, title] = [randomUUID(), clip(fix.title, LIMITS.title)];
  await insertTasks(
    context,
    {
      projectUuid: sibling?.projectUuid ?? projectUuid,
      proposalUuid: (ideaUuid && sibling?.proposalUuid) ?? null,
      createdBy: caller.uuid,
      fromApproval: false,
      needsHuman: null,
    },
    [
      {
        uuid,
        title,
        description: clip(fix.description, LIMITS.text),
        priority: "high",
        criteria: [{ description: fix.criterion, required: true }],
        dependsOn: [],
      },
    ],
  );
  await later(db, db.updateTable("tasks").set({ ideaBranchUuid: branch.uuid }).where("uuid", "=", uuid));
  await updateIdeaBranch(context, branch.uuid, {
    fixTaskUuids: [...branch.fixTaskUuids, uuid],
    mendTaskUuid: fix.bringsBase ? uuid : undefined,
    problem: null,
  });
  return { uuid, title };
}
