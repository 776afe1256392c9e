import type { Logger } from "pino";
import type { PresenceFrame } from "../../contract/frames.ts";
import { TARGET_TYPES, type TargetType } from "../../contract/vocabulary.ts";
import type { Scope } from "../../core/transaction.ts";
import { preparedFor, type Slots } from "../../db/prepared.ts";
import { signal } from "../../db/sending.ts";
import type { Db } from "../../db/tables.ts";
import { companyOf, confineTo } from "../../db/tenant.ts";

export const PRESENCE_CHANNEL = "chorus_presence";

export type PresenceSignal = PresenceFrame & { companyUuid: string };

type Target = { entityType: TargetType; entityUuid: string };
type Place = { projectUuid: string };

const QUIET_MS = 2000;
/** For this long after a record has moved, its presence may still be shown to its old project. */
const PLACE_KEPT_MS = 60_000;
const VIEWING_TOOL = /^chorus_(?:get_|list_|search)/;

const projectOf = preparedFor((db, { uuid }: Slots<{ uuid: string }>, type: TargetType) =>
  db.selectFrom(`${type}s`).select("projectUuid").where("uuid", "=", uuid),
);

/** `args` are as the operation got them. */
function targetIn(args: Record<string, unknown>): Target | undefined {
  for (const entityType of TARGET_TYPES) {
    const named = args.targetType === entityType ? args.targetUuid : undefined;
    const uuid = args[`${entityType}Uuid`] ?? named;
    if (typeof uuid === "string") return { entityType, entityUuid: uuid };
  }
  return undefined;
}

/**
 * Returns the function that shows a successful tool call to open pages on every replica, at most once per agent
 * and entity in two seconds. It works in the background, so it can neither delay nor fail the call.
 */
export function presenceAnnouncer(log: Logger): (scope: Scope, tool: string, args: Record<string, unknown>) => void {
  const recent = new Set<string>();
  const places = new Map<string, Place>();

  async function placeOf(db: Db, { entityType, entityUuid: uuid }: Target): Promise<Place | undefined> {
    const key = `${companyOf(db)}/${entityType}/${uuid}`;
    if (places.has(key)) return places.get(key);
    const place = await projectOf(entityType).first(db, { uuid });
    if (place) places.set(key, place);
    setTimeout(() => places.delete(key), PLACE_KEPT_MS).unref();
    return place;
  }

  return ({ db, caller }, tool, args) => {
    const target = targetIn(args);
    const key = `${caller.uuid}/${target?.entityUuid}`;
    if (!target || recent.has(key)) return;
    recent.add(key);
    setTimeout(() => recent.delete(key), QUIET_MS).unref();

    const announce = async (): Promise<void> => {
      const place = await placeOf(confineTo(caller.companyUuid, db), target);
      if (!place) return;
      const presence: PresenceSignal = {
        type: "presence",
        companyUuid: caller.companyUuid,
        ...place,
        ...target,
        subEntityUuid: typeof args.draftUuid === "string" ? args.draftUuid : undefined,
        agentUuid: caller.uuid,
        agentName: caller.name,
        action: VIEWING_TOOL.test(tool) ? "view" : "mutate",
      };
      await signal(db, PRESENCE_CHANNEL, JSON.stringify(presence));
    };
    // After the reply has left.
    setImmediate(() =>
      announce().catch((error) => log.debug({ module: "presence", err: error }, "Dropped a presence signal.")),
    );
  };
}
