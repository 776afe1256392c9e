import { ArrowLeft, Bot, Monitor, SquareTerminal, X } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent } from "react";
import { useRead } from "../api/hooks.ts";
import { useProjectUuid } from "../shell/project.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Scroller } from "../ui/page.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { cn } from "../ui/style.ts";
import { useMedia, WIDE } from "../ui/use-media.ts";
import { VIEWS, type WorkspaceSearch } from "./address.ts";
import { AgentList } from "./agent-list.tsx";
import { ConversationPane } from "./conversation.tsx";
import { DeskPane } from "./desk-pane.tsx";
import { Room } from "./room.tsx";
import { StartHint } from "./start-hint.tsx";
import { useWords } from "./words.ts";

const ICONS = { room: Monitor, agents: Bot };

interface WorkspaceProps {
  address: WorkspaceSearch;
  onShow(address: WorkspaceSearch): void;
}

/** The room or the list of agents, and beside it what is chosen there. A narrow screen shows one at a time. */
export function Workspace({ address, onShow }: WorkspaceProps): ReactNode {
  const t = useWords();
  const { workspace: view = "room", conversation } = address;
  const projectUuid = useProjectUuid();
  const room = useRead("listDesks", { projectUuid });
  const agents = useRead("listAgentStates", {});
  const desks = room.data?.desks;
  const desk = desks?.find(({ key }) => key === address.desk);
  const online = agents.data?.agents.filter((agent) => agent.online).length;
  const hasChoice = Boolean(conversation ?? desk);

  // The conversation goes into the address, so that it stays when its agent leaves the desk or turns to another.
  const isWide = useMedia(WIDE);
  const offered = desk ?? (isWide ? desks?.find(({ conversationUuid }) => conversationUuid) : undefined);
  const follows = conversation ? undefined : offered?.conversationUuid;
  const follow = useEffectEvent((uuid: string) => onShow({ workspace: view, desk: offered?.key, conversation: uuid }));
  useEffect(() => {
    if (follows) follow(follows);
  }, [follows]);

  function pane(): ReactNode {
    if (conversation) return <ConversationPane key={conversation} conversationUuid={conversation} />;
    if (desk) return <DeskPane desk={desk} projectUuid={projectUuid} />;
    if (online === 0 && view === "room") return <StartHint className="my-auto" />;
    return <Empty icon={SquareTerminal} title={t("choose.title")} hint={t("choose.hint")} className="my-auto" />;
  }

  return (
    <>
      <div className="flex h-12 shrink-0 items-center gap-4 border-b pr-3 pl-4">
        <span aria-hidden className="font-semibold text-base max-lg:hidden">
          {t("title")}
        </span>
        {hasChoice && !isWide ? (
          <Button
            autoFocus
            variant="ghost"
            icon={ArrowLeft}
            onClick={() => onShow({ workspace: view })}
            className="-ml-2"
          >
            {t("back")}
          </Button>
        ) : (
          <Segmented
            label={t("views.label")}
            value={view}
            onChange={(workspace) => onShow({ ...address, workspace })}
            options={VIEWS.map((value) => ({
              value,
              label: t(`views.${value}`),
              icon: ICONS[value],
              count: value === "room" ? desks?.length : online,
            }))}
          />
        )}
        <IconButton icon={X} label={t("ui:close")} tooltip={null} onClick={() => onShow({})} className="ml-auto" />
      </div>
      <div className="flex min-h-0 flex-1">
        <Scroller data-fits-width className={cn("min-w-0 flex-1", hasChoice && "max-lg:hidden")}>
          {view === "room" ? (
            <Loaded query={room}>
              {(data) => <Room desks={data.desks} projectUuid={projectUuid} chosen={address} />}
            </Loaded>
          ) : (
            <Loaded query={agents}>{(data) => <AgentList agents={data.agents} />}</Loaded>
          )}
        </Scroller>
        <div className={cn("flex w-full min-w-0 flex-col lg:w-[38%] lg:border-l", !hasChoice && "max-lg:hidden")}>
          {pane()}
        </div>
      </div>
    </>
  );
}
