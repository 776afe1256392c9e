import { uuidsOf } from "../../contract/collections.ts";
import type { Notice, ProjectSubject } from "../../core/journal.ts";
import { parseMentions } from "../../core/mention-syntax.ts";
import type { Context } from "../../core/operation.ts";
import { anyOf } from "../../db/sql.ts";

/** Logs each mention in `text` that `earlierText` did not hold, and returns the notices for them. */
export async function recordMentions(
  { db, caller, journal }: Context,
  subject: ProjectSubject,
  text: string | null | undefined,
  earlierText?: string | null,
): Promise<Notice[]> {
  const earlier = uuidsOf(parseMentions(earlierText ?? ""));
  const mentions = parseMentions(text ?? "").filter(({ uuid }) => uuid !== caller.uuid && !earlier.includes(uuid));
  if (mentions.length === 0) return [];

  const actors = await db
    .selectFrom("actors")
    .select(["type", "uuid", "name"])
    .where("uuid", "=", anyOf(uuidsOf(mentions)))
    .where("removedAt", "is", null)
    .execute();
  return mentions.flatMap(({ type, uuid, excerpt }): Notice[] => {
    const actor = actors.find((row) => row.uuid === uuid && row.type === type);
    if (!actor) return [];
    journal.log(subject, "mentioned", { mentionedType: type, mentionedUuid: uuid, mentionedName: actor.name });
    return [{ kind: "mentioned", subject, to: [uuid], detail: excerpt }];
  });
}
