import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Blocker } from "../../../src/contract/api.ts";
import { hasCode } from "../api/client.ts";
import { TaskStatusBadge } from "../shared/badges.tsx";
import { KeyedTitle } from "../shared/record-key.tsx";
import { ActorName } from "../ui/avatar.tsx";
import { MarkIcon } from "./criteria.tsx";
import type { Criterion } from "./types.ts";

/** The details of the server's refusals, for the dialogs that answer them. */

export type UnmetCriterion = Pick<Criterion, "uuid" | "description" | "status">;

interface Details {
  blockers?: Blocker[];
  criteria?: UnmetCriterion[];
}

export function detailsOf(error: unknown): Details {
  return hasCode(error, "CONFLICT") ? error.details : {};
}

export function BlockerList({ blockers }: { blockers: Blocker[] }): ReactNode {
  const { t } = useTranslation("shared");
  return (
    <ul className="divide-y rounded-lg border">
      {blockers.map(({ uuid, key, title, status, assignee, sessionCheckin }) => (
        <li key={uuid} className="px-3 py-2">
          <p className="font-medium">
            <KeyedTitle recordKey={key} title={title} />
          </p>
          <p className="mt-1 flex flex-wrap items-center gap-2 text-muted">
            <TaskStatusBadge status={status} />
            {assignee ? <ActorName actor={assignee} /> : t("assign.unassigned")}
            {sessionCheckin && <span className="min-w-0">/ {sessionCheckin.sessionName}</span>}
          </p>
        </li>
      ))}
    </ul>
  );
}

export function UnmetList({ criteria }: { criteria: UnmetCriterion[] }): ReactNode {
  return (
    <ul className="divide-y rounded-lg border">
      {criteria.map(({ uuid, description, status }) => (
        <li key={uuid} className="flex gap-2 px-3 py-2">
          <MarkIcon mark={status} />
          <span className="min-w-0">{description}</span>
        </li>
      ))}
    </ul>
  );
}
