import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useAll, useRead, write } from "../api/hooks.ts";
import type { Result } from "../api/types.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Field, recordOptions, Select } from "../ui/fields.tsx";
import { Notice } from "../ui/notice.tsx";
import { Loaded } from "../ui/states.tsx";
import type { Idea } from "./idea.ts";
import { useWords } from "./words.ts";

type Preview = Result<"previewIdeaMove">;

const MOVED = ["ideas", "proposals", "documents", "tasks"] as const;
const TITLES_NAMED = 5;

export function MoveDialog({ idea: { uuid: ideaUuid, project } }: { idea: Idea }): ReactNode {
  const t = useWords();
  const navigate = useNavigate();
  const others = useAll("listProjects", {}).data?.filter(({ uuid }) => uuid !== project.uuid);
  const [projectUuid, setProjectUuid] = useState("");
  const input = { ideaUuid, targetProjectUuid: projectUuid || undefined };
  const preview = useRead("previewIdeaMove", input, { keepPrevious: true });
  const hasNoOther = others?.length === 0 && t("move.noOther");

  function obstacle(): string | false {
    if (!projectUuid) return hasNoOther || t("move.choose");
    if (!preview.data || preview.isPlaceholderData) return t("ui:loading");
    return preview.data.crossingEdges.length > 0 && t("move.crossing");
  }

  function move(): Promise<unknown> {
    return write("moveIdea", { ideaUuid, targetProjectUuid: projectUuid }, () =>
      navigate({ to: "/projects/$projectUuid/dashboard/$ideaUuid", params: { projectUuid, ideaUuid } }),
    );
  }

  return (
    <FormDialog title={t("move.title")} action={t("move.action")} disabledReason={obstacle()} onSubmit={move}>
      <Field label={t("move.project")} hint={hasNoOther}>
        <Select name="targetProjectUuid" value={projectUuid} onChange={(event) => setProjectUuid(event.target.value)}>
          <option value="">{t("move.choose")}</option>
          {recordOptions(others)}
        </Select>
      </Field>
      <Loaded query={preview}>{(loaded) => <Effects preview={loaded} />}</Loaded>
    </FormDialog>
  );
}

function Effects({ preview }: { preview: Preview }): ReactNode {
  const t = useWords();
  const { language } = useTranslation().i18n;
  const { leavesParent, children, sharedProposals, proposalsElsewhere, crossingEdges, tasksUnderWay, inTarget } =
    preview;
  const listed = (parts: string[]): string => new Intl.ListFormat(language).format(parts);

  function titlesOf(ideas: Pick<Idea, "title">[]): string {
    const named = ideas.slice(0, TITLES_NAMED).map(({ title }) => t("move.quoted", { title }));
    return listed(
      ideas.length > named.length ? [...named, t("move.others", { total: ideas.length - named.length })] : named,
    );
  }

  const changedPolicy = inTarget?.changedPolicy.map((setting) => t(`move.setting.${setting}`)) ?? [];
  const effects = [
    leavesParent && t("move.leavesParent", { title: leavesParent.title }),
    ...sharedProposals.map(({ title, stayingIdeas }) =>
      t("move.takesProposal", { title, ideas: titlesOf(stayingIdeas) }),
    ),
    ...proposalsElsewhere.map(({ title, project }) => t("move.proposalStays", { title, project: project.name })),
    tasksUnderWay > 0 && t("move.underWay", { count: tasksUnderWay }),
    inTarget?.changesRepository && t(inTarget.hasRepository ? "move.otherRepository" : "move.noRepository"),
    ...(inTarget?.branches ?? []).map(({ name, fate }) => t(`move.branch.${fate}`, { name })),
    changedPolicy.length > 0 && t("move.policy", { settings: listed(changedPolicy) }),
  ].filter((effect) => typeof effect === "string");

  return (
    <div aria-live="polite" className="flex flex-col gap-3">
      <div>
        <p className="font-medium">{t("move.preview")}</p>
        <p className="text-muted">
          {MOVED.map((kind) => t(`shared:count.${kind}`, { count: preview[kind] })).join(" · ")}
        </p>
        {children.length > 0 && <p className="text-muted">{t("move.children", { ideas: titlesOf(children) })}</p>}
      </div>
      {effects.length > 0 && (
        <Notice tone="amber">
          <Lines heading={t("move.effects")} lines={effects} />
        </Notice>
      )}
      {crossingEdges.length > 0 && (
        <Notice tone="red">
          <Lines
            heading={t("move.crossing")}
            lines={crossingEdges.map(({ title, dependsOnTitle }) => t("move.edge", { title, dependsOnTitle }))}
          />
        </Notice>
      )}
    </div>
  );
}

function Lines({ heading, lines }: { heading: string; lines: string[] }): ReactNode {
  return (
    <>
      <p className="font-medium">{heading}</p>
      <ul className="mt-1 flex list-disc flex-col gap-1 pl-4">
        {[...new Set(lines)].map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
    </>
  );
}
