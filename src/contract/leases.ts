/** For a plugin that renews the leases of its client's workers, with `POST /tasks/:taskUuid/lease`. */

export interface RenewedLease {
  attempt: number;
  leaseSeconds: number;
}

/** How often a lease is renewed within its own length, so that one failed renewal loses nothing. */
export const RENEWALS_PER_LEASE = 3;

/** A call to one of these that succeeds shows that its caller works on a task. */
export const WORKING_TOOLS = {
  always: [
    "chorus_claim_task",
    "chorus_session_checkin_task",
    "chorus_report_work",
    "chorus_report_criteria_self_check",
  ],
  /** Without a status it is an edit, which anyone may make. */
  withStatus: "chorus_update_task",
  /** Only its reply names the task. */
  claimsNext: "chorus_claim_next_task",
};
