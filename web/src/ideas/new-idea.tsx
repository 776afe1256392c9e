import { useNavigate } from "@tanstack/react-router";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { write } from "../api/hooks.ts";
import { TitleAndDescription } from "../proposals/title-and-description.tsx";
import { useProjectUuid } from "../shell/project.ts";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { useFields } from "../ui/use-fields.ts";
import { useWords } from "./words.ts";

export function newIdea(projectUuid: string, title = ""): void {
  openDialog(<NewIdeaDialog projectUuid={projectUuid} title={title} />);
}

export function NewIdeaButton(): ReactNode {
  const t = useWords();
  const projectUuid = useProjectUuid();
  return (
    <Button variant="primary" icon={Plus} onClick={() => newIdea(projectUuid)}>
      {t("new")}
    </Button>
  );
}

function NewIdeaDialog({ projectUuid, title }: { projectUuid: string; title: string }): ReactNode {
  const t = useWords();
  const navigate = useNavigate();
  const fields = useFields({ title, content: "" }, `newIdea.${projectUuid}`);
  const { values, bind } = fields;

  function create(): Promise<unknown> {
    return write("createIdea", { projectUuid, ...values }, ({ uuid: ideaUuid }) =>
      navigate({ to: "/projects/$projectUuid/dashboard/$ideaUuid", params: { projectUuid, ideaUuid } }),
    );
  }

  return (
    <FormDialog wide title={t("new")} action={t("create")} draft={fields} onSubmit={create}>
      <TitleAndDescription withMentions title={bind("title")} description={bind("content")} />
    </FormDialog>
  );
}
