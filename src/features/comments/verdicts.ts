import type { Actor, Verdict } from "../../contract/vocabulary.ts";
import type { Context } from "../../core/operation.ts";
import { actorOf } from "../accounts/actors.ts";

export interface PostedVerdict {
  uuid: string;
  verdict: Verdict;
  round: number;
  content: string;
  author: Actor;
  byReviewer: boolean;
  byReviewJob: boolean;
  createdAt: string;
}

/** The verdicts on a task's round or a proposal's submission, or on all of them. Oldest first. */
export function verdictsOn({ db }: Context, targetUuid: string, round?: number): Promise<PostedVerdict[]> {
  return db
    .selectFrom("comments")
    .select((eb) => [
      "uuid",
      "verdict",
      "round",
      "content",
      actorOf(eb.ref("authorUuid")).as("author"),
      "byReviewer",
      "byReviewJob",
      "createdAt",
    ])
    .where((eb) => eb.and({ targetUuid, round }))
    .where("round", "is not", null)
    .orderBy("seq")
    .$narrowType<{ verdict: Verdict; round: number }>()
    .execute();
}
