/** The groups of the tracker, in its order. They are also the values of an idea's `derivedStatus`. */
export const IDEA_GROUPS = ["human_conduct_required", "in_progress", "todo", "done", "closed"] as const;

export type IdeaGroup = (typeof IDEA_GROUPS)[number];

/** An idea waits for a person exactly while their Inbox holds something of it, whatever stage it is at. */
export function groupOf(derivedStatus: IdeaGroup, isInInbox: boolean): IdeaGroup {
  if (isInInbox) return "human_conduct_required";
  return derivedStatus === "human_conduct_required" ? "in_progress" : derivedStatus;
}
