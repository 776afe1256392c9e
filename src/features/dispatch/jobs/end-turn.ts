import { z } from "zod";
import {
  type EndedTurn,
  type Interruption,
  MAX_ERROR_TEXT,
  OUTCOMES,
  type TurnEnd,
} from "../../../contract/host-protocol.ts";
import { maskAndClip } from "../../../contract/masking/mask.ts";
import { operation } from "../../../core/operation.ts";
import { forgetLimits, holdHost } from "../limits/usage-limits.ts";
import type { LockedTurn } from "./job-kind.ts";
import { lockOwnTurn, turnInput } from "./reports.ts";
import { finishTurn } from "./turns.ts";

/** A turn that finished its work is done even if it had been told to stop. Otherwise that reason stands. */
function reasonFor(turn: LockedTurn, outcome: TurnEnd["outcome"]): Interruption | null {
  if (outcome === "done") return null;
  if (turn.reason) return turn.reason;
  // Unasked, a host stops a turn only at the time limit, by its own clock.
  if (outcome === "stopped") return "time_limit";
  return outcome === "limited" ? "usage_limit" : outcome;
}

export const endTurn = operation({
  route: "POST /turns/:turnUuid/end",
  description: "As a host, say that a turn's process has gone, and how. A turn that is over already stays as it is.",
  permission: null,
  effect: "write",
  input: turnInput.extend({
    outcome: z.enum(OUTCOMES),
    error: z.string().optional(),
    retryAfterSeconds: z.number().min(0).optional().describe("With limited: how long the provider has said to wait."),
    changedFiles: z
      .boolean()
      .optional()
      .describe("With stopped: a turn that changed files goes on past the time limit."),
  }),
  async run(context, { turnUuid, outcome, retryAfterSeconds, changedFiles, ...told }): Promise<EndedTurn> {
    const error = told.error ? maskAndClip(told.error, MAX_ERROR_TEXT) : null;
    const heldUntil = outcome === "limited" ? await holdHost(context, turnUuid, error, retryAfterSeconds) : null;
    if (outcome === "done") await forgetLimits(context, turnUuid);
    const turn = await lockOwnTurn(context, turnUuid);
    if (turn.status !== "running") return { status: turn.status, reason: turn.reason, runsAgain: turn.runsAgain };
    return finishTurn(context, turn, { reason: reasonFor(turn, outcome), error, changedFiles, heldUntil });
  },
});
