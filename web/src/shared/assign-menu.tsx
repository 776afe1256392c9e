import { CircleUser, UserMinus } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { showError, useMe, useRead, write } from "../api/hooks.ts";
import type { Actor } from "../api/types.ts";
import { ActorName } from "../ui/avatar.tsx";
import { Button } from "../ui/button.tsx";
import { Menu, MenuItem, MenuLabel, MenuSeparator } from "../ui/menu.tsx";
import { Loaded } from "../ui/states.tsx";
import { OnlineBadge } from "./online.tsx";

interface AssignMenuProps {
  type: "idea" | "task";
  uuid: string;
  assignee: Actor | null | undefined;
  disabledReason?: string | false | null;
}

const loadAskFirst = () => import("../stopping/ask-first.tsx");

async function assign({ type, uuid }: AssignMenuProps, to: Actor): Promise<unknown> {
  if (type === "idea") return write("assignIdea", { ideaUuid: uuid, assigneeType: to.type, assigneeUuid: to.uuid });
  const { writeAskingFirst } = await loadAskFirst();
  if (to.type === "agent") return writeAskingFirst("assignTask", { taskUuid: uuid, agentUuid: to.uuid });
  return writeAskingFirst("assignTaskToPerson", { taskUuid: uuid, userUuid: to.uuid });
}

async function release({ type, uuid }: AssignMenuProps): Promise<unknown> {
  if (type === "idea") return write("releaseIdea", { ideaUuid: uuid });
  return (await loadAskFirst()).writeAskingFirst("releaseTask", { taskUuid: uuid });
}

/** Shows the assignee, and changes it. */
export function AssignMenu(props: AssignMenuProps): ReactNode {
  const { t } = useTranslation("shared");
  const { assignee, disabledReason } = props;
  const button = (
    <Button
      variant="ghost"
      size="sm"
      icon={assignee ? undefined : CircleUser}
      aria-label={t("assign.label", { name: assignee?.name ?? t("assign.unassigned") })}
      disabledReason={disabledReason}
      className="min-w-0 max-w-full shrink font-normal text-sm aria-disabled:opacity-100"
    >
      {assignee ? <ActorName actor={assignee} className="text-fg" /> : t("assign.unassigned")}
    </Button>
  );
  if (disabledReason) return button;
  return (
    <span className="flex min-w-0 items-center gap-1">
      <Menu align="start" trigger={button}>
        <Choices {...props} />
      </Menu>
      {assignee?.type === "agent" && <OnlineBadge agentUuid={assignee.uuid} />}
    </span>
  );
}

function Choices(props: AssignMenuProps): ReactNode {
  const { t } = useTranslation("shared");
  const { type, assignee } = props;
  const me = useMe();
  const assignees = useRead("listAssignees", { for: type });

  function group(kind: Actor["type"], actors: Actor[]): ReactNode {
    const members = actors.filter((actor) => actor.type === kind && actor.uuid !== me.uuid);
    if (members.length === 0 && kind === "user") return null;
    return (
      <Fragment key={kind}>
        <MenuLabel>{members.length > 0 ? t(`assign.${kind}`) : t(`assign.noAgents.${type}`)}</MenuLabel>
        {members.map((actor) => (
          <MenuItem
            key={actor.uuid}
            checked={actor.uuid === assignee?.uuid}
            onSelect={() => assign(props, actor).catch(showError)}
          >
            <span className="flex justify-between gap-4">
              <ActorName actor={actor} />
              {kind === "agent" && <OnlineBadge agentUuid={actor.uuid} />}
            </span>
          </MenuItem>
        ))}
      </Fragment>
    );
  }

  return (
    <>
      <MenuItem
        icon={CircleUser}
        checked={me.uuid === assignee?.uuid}
        onSelect={() => assign(props, me).catch(showError)}
      >
        {t("assign.myself")}
        <span className="text-muted text-xs">{t("assign.myselfHint")}</span>
      </MenuItem>
      {assignee && (
        <MenuItem icon={UserMinus} onSelect={() => release(props).catch(showError)}>
          {t("assign.release")}
        </MenuItem>
      )}
      <MenuSeparator />
      <Loaded query={assignees}>{(data) => [group("agent", data.assignees), group("user", data.assignees)]}</Loaded>
    </>
  );
}
