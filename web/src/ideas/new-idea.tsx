import { useNavigate } from "@tanstack/react-router";
import { Network, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { write } from "../api/hooks.ts";
import { TitleAndDescription } from "../proposals/title-and-description.tsx";
import { useProjectUuid } from "../shell/project.ts";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Checkbox } from "../ui/fields.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { useFields } from "../ui/use-fields.ts";
import type { Idea, Relative } from "./idea.ts";
import { ParentPicker } from "./parent-picker.tsx";
import { useWords } from "./words.ts";

export function newIdea(projectUuid: string, title = ""): void {
  openDialog(<NewIdeaDialog projectUuid={projectUuid} title={title} />);
}

export function newChildIdea({ uuid, key, title, project }: Idea): void {
  openDialog(<NewIdeaDialog projectUuid={project.uuid} parent={{ uuid, key, title }} />);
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

interface NewIdeaProps {
  projectUuid: string;
  title?: string;
  parent?: Relative;
}

function NewIdeaDialog({ projectUuid, title = "", parent }: NewIdeaProps): ReactNode {
  const t = useWords();
  const navigate = useNavigate();
  const fields = useFields(
    { title, content: "", parent: parent ?? null, isContainer: false },
    `newIdea.${parent?.uuid ?? projectUuid}`,
  );
  const { values, bind, set } = fields;
  const [isPicking, setPicking] = useState(false);

  function create(): Promise<unknown> {
    const { parent, ...idea } = values;
    return write("createIdea", { projectUuid, ...idea, parentUuid: parent?.uuid }, ({ uuid: ideaUuid }) =>
      navigate({ to: "/projects/$projectUuid/dashboard/$ideaUuid", params: { projectUuid, ideaUuid } }),
    );
  }

  return (
    <FormDialog wide title={t(parent ? "addChild" : "new")} action={t("create")} draft={fields} onSubmit={create}>
      <TitleAndDescription title={bind("title")} description={bind("content")} />
      <Checkbox
        label={t("container.label")}
        hint={t("container.hint")}
        checked={values.isContainer}
        onChange={({ target }) => set({ isContainer: target.checked })}
      />
      {isPicking ? (
        <ParentPicker projectUuid={projectUuid} value={values.parent} onChange={(next) => set({ parent: next })} />
      ) : (
        <Button size="sm" icon={Network} onClick={() => setPicking(true)} className="max-w-full self-start">
          <span className="truncate">
            {values.parent ? t("partOf", { title: values.parent.title }) : t("parent.choose")}
          </span>
        </Button>
      )}
    </FormDialog>
  );
}
