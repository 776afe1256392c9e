import { CornerDownRight, LayoutGrid, Plus, Square, Workflow } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { showError, write } from "../api/hooks.ts";
import { draftKey } from "../live/presence.ts";
import { PresenceOutline } from "../live/presence-outline.tsx";
import { PriorityBadge } from "../shared/badges.tsx";
import { CheckCommand } from "../shared/check-command.tsx";
import { FoldedMarkdown, Markdown } from "../shared/markdown.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Section } from "../ui/page.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { usePreference } from "../ui/stored-state.ts";
import { DraftActions } from "./draft-actions.tsx";
import { GraphBox } from "./graph-box.tsx";
import { allows, type Proposal, type TaskDraft } from "./proposal.ts";
import { useWords } from "./words.ts";

function edit(proposal: Proposal, draft?: TaskDraft): void {
  import("./task-draft-dialog.tsx").then(
    ({ TaskDraftDialog }) => openDialog(<TaskDraftDialog proposalUuid={proposal.uuid} opened={draft} />),
    showError,
  );
}

export function TaskDrafts({ proposal }: { proposal: Proposal }): ReactNode {
  const t = useWords();
  const [view, setView] = usePreference<"cards" | "dag">("taskDrafts", "cards");
  const drafts = proposal.taskDrafts ?? [];

  function body(): ReactNode {
    if (drafts.length === 0) return <p className="text-muted">{t("tasks.empty")}</p>;
    if (view === "dag") return <DraftGraph proposal={proposal} drafts={drafts} />;
    return (
      <div className="grid @2xl:grid-cols-2 grid-cols-1 gap-3">
        {drafts.map((draft) => (
          <Card key={draft.uuid} proposal={proposal} draft={draft} />
        ))}
      </div>
    );
  }

  return (
    <Section
      title={t("tasks.title")}
      className="@container"
      actions={
        <div className="flex items-center gap-2">
          {drafts.length > 0 && (
            <Segmented
              label={t("tasks.view")}
              value={view}
              onChange={setView}
              options={[
                { value: "cards", label: t("tasks.cards"), icon: LayoutGrid },
                { value: "dag", label: t("tasks.dag"), icon: Workflow },
              ]}
            />
          )}
          {allows(proposal, "edit") && (
            <Button size="sm" icon={Plus} onClick={() => edit(proposal)}>
              {t("tasks.add")}
            </Button>
          )}
        </div>
      }
    >
      {body()}
    </Section>
  );
}

function DraftGraph({ proposal, drafts }: { proposal: Proposal; drafts: TaskDraft[] }): ReactNode {
  const t = useWords();
  const [selectedUuid, select] = useState<string>();
  const selected = drafts.find(({ uuid }) => uuid === selectedUuid);
  const nodes = useMemo(
    () =>
      drafts.map((draft) => ({
        ...draft,
        dependsOn: draft.dependsOnDraftUuids ?? [],
        presenceKey: draftKey(proposal.uuid, draft.uuid),
      })),
    [drafts, proposal.uuid],
  );

  function setEdge(isPresent: boolean): ((edge: { from: string; to: string }) => Promise<unknown>) | undefined {
    if (!allows(proposal, "edit")) return undefined;
    return ({ from, to }) => {
      const others = nodes.find(({ uuid }) => uuid === to)?.dependsOn.filter((uuid) => uuid !== from) ?? [];
      const dependsOnDraftUuids = isPresent ? [...others, from] : others;
      const expected = { dependsOnDraftUuids: drafts.find(({ uuid }) => uuid === to)?.dependsOnDraftUuids ?? [] };
      return write("updateTaskDraft", { proposalUuid: proposal.uuid, draftUuid: to, dependsOnDraftUuids, expected });
    };
  }

  return (
    <div className="flex flex-col gap-3">
      <GraphBox
        nodes={nodes}
        selectedUuid={selectedUuid}
        onOpen={select}
        onConnect={setEdge(true)}
        onDisconnect={setEdge(false)}
      />
      {selected ? (
        <Card proposal={proposal} draft={selected} />
      ) : (
        <p className="text-muted">
          {t("tasks.selectHint")} {allows(proposal, "edit") && t("shared:graphEditHint")}
        </p>
      )}
    </div>
  );
}

function Card({ proposal, draft }: { proposal: Proposal; draft: TaskDraft }): ReactNode {
  const t = useWords();
  const { uuid, title, description, priority, storyPoints, acceptanceCriteriaItems: criteria } = draft;
  const after = proposal.taskDrafts?.filter((other) => draft.dependsOnDraftUuids?.includes(other.uuid)) ?? [];
  return (
    <article aria-label={title} className="card relative flex animate-appear flex-col gap-2 px-4 py-3">
      <div className="flex items-start gap-2">
        <h3 className="min-w-0 flex-1 font-medium">{title}</h3>
        {priority && <PriorityBadge priority={priority} />}
        {storyPoints !== undefined && (
          <Badge title={t("fields.hours")}>{t("shared:hours", { hours: storyPoints })}</Badge>
        )}
        <DraftActions
          proposal={proposal}
          draft={draft}
          removal="removeTaskDraft"
          onEdit={() => edit(proposal, draft)}
        />
      </div>
      {description && (
        <FoldedMarkdown height={100} className="text-muted">
          {description}
        </FoldedMarkdown>
      )}
      {criteria.length > 0 && (
        <ul aria-label={t("tasks.criteria")} className="flex flex-col gap-1">
          {criteria.map((criterion, index) => (
            <li key={index} className="flex items-start gap-2">
              <Square className="mt-1 size-3.5 text-muted" />
              <div className="min-w-0 flex-1">
                <Markdown>{criterion.description}</Markdown>
                {criterion.check && <CheckCommand command={criterion.check} />}
              </div>
              {!criterion.required && <Badge>{t("ui:optional")}</Badge>}
            </li>
          ))}
        </ul>
      )}
      {after.length > 0 && (
        <p className="mt-auto flex gap-2 pt-1 text-muted text-xs">
          <CornerDownRight className="size-3.5" />
          <span className="min-w-0">
            {t("tasks.after")} <span className="text-fg">{after.map((other) => other.title).join(" · ")}</span>
          </span>
        </p>
      )}
      <PresenceOutline uuid={draftKey(proposal.uuid, uuid)} />
    </article>
  );
}
