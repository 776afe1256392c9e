import { z } from "zod";
import { LIMITS } from "../../contract/api.ts";
import { CHECK_STATUSES, MAX_CHECK_OUTPUT } from "../../contract/delivery.ts";
import { OBSTACLE_IDS } from "../../contract/findings.ts";
import { FATES, MAX_NAMED, OBJECTION_KINDS, PULL_REQUEST_STATES } from "../../contract/shipping.ts";
import { TRIAL_FAULTS } from "../../contract/trial.ts";
import { listOf, longText, masked, nonBlank, otherwise, positiveInteger, textUpTo, webUrl } from "../../core/fields.ts";

/** What hosts and people say about git. Each value may end up as an argument of a git command. */

export const commitId = z.string().regex(/^[0-9a-f]{40}(?:[0-9a-f]{24})?$/, "must be a whole commit id");

const NOT_A_BRANCH = /^[-/.]|[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/[/.]|(?:[/.]|\.lock)$/u;

export const branchName = nonBlank(textUpTo(255))
  .trim()
  .refine(
    (name) => !NOT_A_BRANCH.test(name),
    otherwise({ id: "not_a_branch" }, "must be the name of a git branch, such as main"),
  );

export const checkResults = listOf(
  z.object({
    name: textUpTo(200),
    command: masked(longText),
    status: z.enum(CHECK_STATUSES),
    exitCode: z.int().min(0).nullable(),
    seconds: z.number().min(0),
    output: masked(textUpTo(2 * MAX_CHECK_OUTPUT)),
    criterionUuid: textUpTo(36).optional(),
    optional: z.boolean().optional(),
    flaky: z.boolean().optional(),
    passedAtStart: z.boolean().optional(),
  }),
  2 * LIMITS.criteria,
);

export const trial = z.object({
  conflicts: listOf(textUpTo(4096), MAX_NAMED),
  checks: checkResults,
  fault: z.enum(TRIAL_FAULTS).nullable(),
  taskUuids: listOf(z.uuid(), 100 * MAX_NAMED),
  otherCommits: listOf(masked(textUpTo(LIMITS.title)), MAX_NAMED),
  remote: textUpTo(255).nullable(),
  unpushed: z.int32().min(0),
});

const objection = z.object({
  id: nonBlank(textUpTo(500)),
  kind: z.enum(OBJECTION_KINDS),
  source: textUpTo(LIMITS.title),
  text: masked(longText),
  url: webUrl.nullable(),
});

const parameter = masked(longText).optional();

export const obstacle = z.object({
  id: z.enum(OBSTACLE_IDS),
  branch: parameter,
  folder: parameter,
  files: parameter,
  host: parameter,
  variables: parameter,
});

export const branchNews = {
  fate: z.enum(FATES).optional(),
  pullRequest: z
    .object({
      number: positiveInteger.nullable(),
      url: webUrl.nullable(),
      state: z.enum(PULL_REQUEST_STATES),
      pushed: commitId,
      objections: listOf(objection, MAX_NAMED),
      problem: masked(longText).optional(),
    })
    .optional(),
};
