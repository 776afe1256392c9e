import type { Query } from "@tanstack/react-query";
import type { ChangeFrame } from "../../../src/contract/frames.ts";
import type { EntityType } from "../../../src/contract/vocabulary.ts";
import { refresh } from "../api/cache.ts";
import type { OperationName } from "../api/types.ts";

const GATHER_MS = 200;

const WORK: EntityType[] = ["idea", "proposal", "task"];
const CONTENTS: EntityType[] = [...WORK, "document"];

/**
 * Any read is refetched when a record that it names, in its input or its result, changes. These reads also
 * count, list or derive from records that they do not name, and so follow whole kinds within their project.
 */
const FOLLOWS: Partial<Record<OperationName, EntityType[]>> = {
  getGroupDashboard: [...CONTENTS, "project"],
  getIdea: CONTENTS,
  getIdeaTracker: WORK,
  getIdeaUsage: ["agent"],
  getInbox: [...WORK, "project"],
  getProjectGroup: ["project"],
  getProjectStats: CONTENTS,
  getProposal: CONTENTS,
  getTask: ["task", "session"],
  getTaskGraph: ["task", "proposal"],
  getTaskHistory: ["idea", "document"],
  getTaskTotals: ["task", "proposal"],
  listActivity: CONTENTS,
  listActors: ["agent", "user"],
  listAgentSessions: ["session", "task"],
  listAgentStates: ["agent"],
  listAgents: ["agent"],
  listAssignees: ["agent", "user"],
  listDesks: ["task", "session", "agent"],
  listDocuments: ["document", "proposal"],
  listInvitations: ["user"],
  listMembers: ["user", "agent"],
  listOnlineAgents: ["agent"],
  listProjectGroups: ["project_group", "project"],
  listProjects: [...CONTENTS, "project"],
  listProposals: ["proposal"],
  listTaskCards: ["task", "proposal", "session"],
  listTaskSessions: ["session"],
  previewIdeaMove: CONTENTS,
  previewRevoke: CONTENTS,
  validateProposal: ["idea"],
};

const UUIDS = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
const PROJECT_OF = /"project(?:Uuid":|":\{"uuid":)"([^"]+)"/;

interface Named {
  uuids: Set<string>;
  projectUuid: string | undefined;
}

const namedCache = new WeakMap<object, Named>();

function namedIn(value: unknown): Named {
  const key = Object(value);
  let named = namedCache.get(key);
  if (!named) {
    const json = JSON.stringify(key);
    named = { uuids: new Set(json.match(UUIDS)), projectUuid: PROJECT_OF.exec(json)?.[1] };
    namedCache.set(key, named);
  }
  return named;
}

function isAffected({ queryKey: [name, input], state }: Query, changes: ChangeFrame[]): boolean {
  const follows = FOLLOWS[name as OperationName] ?? [];
  const asked = namedIn(input);
  const shown = namedIn(state.data);
  const isOneRecord = asked.uuids.size > 0 && name !== "getGroupDashboard" && name !== "listAgentSessions";
  const scope = asked.projectUuid ?? (isOneRecord ? shown.projectUuid : undefined);
  return changes.some(
    ({ entityType, entityUuid, projectUuid }) =>
      asked.uuids.has(entityUuid) ||
      shown.uuids.has(entityUuid) ||
      (follows.includes(entityType) && (!scope || !projectUuid || scope === projectUuid)),
  );
}

const gathered = new Map<string, ChangeFrame>();

/** The first change starts a short wait that later ones do not extend, so a burst costs one refetch. */
export function noteChange(change: ChangeFrame): void {
  if (gathered.size === 0) {
    setTimeout(() => {
      const changes = [...gathered.values()];
      gathered.clear();
      refresh((query) => isAffected(query, changes));
    }, GATHER_MS);
  }
  gathered.set(`${change.projectUuid}/${change.entityUuid}`, change);
}
