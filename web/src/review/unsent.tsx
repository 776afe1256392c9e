import { lazy, type ReactNode, Suspense } from "react";
import { type Outgoing, outgoing, type Reviewed, usePending } from "./pending.ts";

/** Pending comments outside a diff. Their code loads only when there are some. */

const Summary = lazy(async () => ({ default: (await import("./line-comments.tsx")).PendingSummary }));
const OnTask = lazy(async () => ({ default: (await import("./line-comments.tsx")).UnsentOnTask }));

export function CommentsToSend({ reviewed }: { reviewed: Reviewed }): ReactNode {
  return <Suspense>{usePending(reviewed.uuid).length > 0 && <Summary reviewed={reviewed} />}</Suspense>;
}

export function UnsentComments({ reviewed }: { reviewed: Reviewed }): ReactNode {
  return <Suspense>{usePending(reviewed.uuid).length > 0 && <OnTask reviewed={reviewed} />}</Suspense>;
}

/** Makes a decision that no worker follows up: at once, or after asking if the person has line comments pending. */
export async function afterAsking(
  decision: "verify" | "ship",
  reviewed: Reviewed,
  decide: (comments: Outgoing) => Promise<void>,
): Promise<void> {
  const comments = outgoing(reviewed);
  if (comments.lineComments.length === 0) return decide(comments);
  (await import("./ask-first.tsx")).askAboutComments(decision, reviewed, () => decide(outgoing(reviewed)));
}
