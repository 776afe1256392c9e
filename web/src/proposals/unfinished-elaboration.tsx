import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useMe, useRead, write } from "../api/hooks.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { confirm } from "../ui/prompts.tsx";
import { useWords } from "./words.ts";

/** The two ways to end a source idea's elaboration, without which its proposal cannot be submitted. */
export function UnfinishedElaboration({
  ideaUuid,
  isOneOfSeveral,
}: {
  ideaUuid: string;
  isOneOfSeveral: boolean;
}): ReactNode {
  const t = useWords();
  const me = useMe();
  const idea = useRead("getIdea", { ideaUuid }).data;
  if (!idea || idea.elaborationStatus === "resolved") return null;
  const { title, assignee, project } = idea;
  const agent = assignee?.type === "agent" && assignee;

  async function skip(): Promise<void> {
    // An idea that nobody holds has no elaboration to skip, and an agent that held it would write a second proposal.
    if (!assignee || agent) await write("assignIdea", { ideaUuid, assigneeType: "user", assigneeUuid: me.uuid });
    await write("skipElaboration", { ideaUuid, reason: t("elaboration.reason") });
  }

  function askToSkip(): void {
    const takesOver = agent ? t("elaboration.takesOver", { name: agent.name }) : !assignee && t("elaboration.takes");
    confirm({
      title: t("elaboration.skipTitle", { title }),
      description: [t("elaboration.skipText"), takesOver].filter(Boolean).join(" "),
      action: t("elaboration.skip"),
      onSubmit: skip,
    });
  }

  return (
    <fieldset className="mt-2 flex min-w-0 flex-wrap gap-2">
      <legend className={isOneOfSeveral ? "mb-1 text-xs" : "sr-only"}>{title}</legend>
      <Button size="sm" onClick={askToSkip}>
        {t("elaboration.skip")}
      </Button>
      <Link
        to="/projects/$projectUuid/dashboard/$ideaUuid"
        params={{ projectUuid: project.uuid, ideaUuid }}
        search={{ tab: "elaboration" }}
        className={buttonClass({ size: "sm", variant: "ghost" })}
      >
        {t("elaboration.open")}
      </Link>
    </fieldset>
  );
}
