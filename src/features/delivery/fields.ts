import { z } from "zod";
import { LIMITS } from "../../contract/api.ts";
import { CHECK_STATUSES, MAX_CHECK_OUTPUT } from "../../contract/delivery.ts";
import { listOf, longText, masked, nonBlank, textUpTo } from "../../core/fields.ts";

/** What hosts and people say about git. Each value may end up as an argument of a git command. */

export const commitId = z.string().regex(/^[0-9a-f]{40}(?:[0-9a-f]{24})?$/, "must be a whole commit id");

const NOT_A_BRANCH = /^[-/.]|[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/[/.]|(?:[/.]|\.lock)$/u;

export const branchName = nonBlank(textUpTo(255))
  .trim()
  .refine((name) => !NOT_A_BRANCH.test(name), "must be the name of a git branch, such as main");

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
