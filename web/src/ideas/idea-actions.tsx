import { useNavigate } from "@tanstack/react-router";
import { FolderInput, Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAll, useRead, write } from "../api/hooks.ts";
import { useEdit } from "../forms/use-edit.tsx";
import { TitleAndDescription, useTitleAndDescriptionLooks } from "../proposals/title-and-description.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Field, recordOptions, Select } from "../ui/fields.tsx";
import { Menu, MenuItem } from "../ui/menu.tsx";
import { confirm, openDialog } from "../ui/prompts.tsx";
import { Loaded } from "../ui/states.tsx";
import type { Idea } from "./idea.ts";
import { useWords } from "./words.ts";

export function IdeaMenu({ idea, onDeleted }: { idea: Idea; onDeleted(): unknown }): ReactNode {
  const t = useWords();

  function askToDelete(): void {
    confirm({
      title: t("delete.title"),
      description: t("delete.text", { title: idea.title }),
      action: t("ui:delete"),
      danger: true,
      onSubmit: () => write("deleteIdea", { ideaUuid: idea.uuid }, onDeleted),
    });
  }

  return (
    <Menu>
      <MenuItem icon={Pencil} onSelect={() => openDialog(<EditDialog idea={idea} />)}>
        {t("ui:edit")}
      </MenuItem>
      <MenuItem icon={FolderInput} onSelect={() => openDialog(<MoveDialog idea={idea} />)}>
        {t("move.menu")}
      </MenuItem>
      <MenuItem icon={Trash2} danger onSelect={askToDelete}>
        {t("ui:delete")}
      </MenuItem>
    </Menu>
  );
}

function EditDialog({ idea }: { idea: Idea }): ReactNode {
  const t = useWords();
  const { uuid: ideaUuid, title, content } = useRead("getIdea", { ideaUuid: idea.uuid }).data ?? idea;
  const { title: titleLook, description } = useTitleAndDescriptionLooks();
  const fields = useEdit({ title, content: content ?? "" }, `idea.${ideaUuid}`, {
    title: titleLook,
    content: description,
  });
  const { edits, expected, bind } = fields;
  return (
    <FormDialog
      wide
      title={t("edit")}
      action={t("ui:save")}
      draft={fields}
      onSubmit={() => fields.isEdited && write("editIdea", { ideaUuid, ...edits, expected })}
    >
      <TitleAndDescription
        withMentions
        title={bind("title")}
        description={{ ...bind("content"), entity: { entityType: "idea", entityUuid: ideaUuid } }}
      />
    </FormDialog>
  );
}

const MOVED = ["ideas", "proposals", "documents", "tasks"] as const;

function MoveDialog({ idea: { uuid: ideaUuid, project } }: { idea: Idea }): ReactNode {
  const t = useWords();
  const navigate = useNavigate();
  const others = useAll("listProjects", {}).data?.filter(({ uuid }) => uuid !== project.uuid);
  const preview = useRead("previewIdeaMove", { ideaUuid });
  const [projectUuid, setProjectUuid] = useState("");
  const hasNoOther = others?.length === 0 && t("move.noOther");

  function move(): Promise<unknown> {
    return write("moveIdea", { ideaUuid, targetProjectUuid: projectUuid }, () =>
      navigate({ to: "/projects/$projectUuid/dashboard/$ideaUuid", params: { projectUuid, ideaUuid } }),
    );
  }

  return (
    <FormDialog
      title={t("move.title")}
      action={t("move.action")}
      disabledReason={hasNoOther || (!projectUuid && t("move.choose"))}
      onSubmit={move}
    >
      <Field label={t("move.project")} hint={hasNoOther}>
        <Select value={projectUuid} onChange={(event) => setProjectUuid(event.target.value)}>
          <option value="">{t("move.choose")}</option>
          {recordOptions(others)}
        </Select>
      </Field>
      <Loaded query={preview}>
        {(counts) => (
          <div>
            <p className="font-medium">{t("move.preview")}</p>
            <p className="text-muted">
              {MOVED.map((kind) => t(`shared:count.${kind}`, { count: counts[kind] })).join(" · ")}
            </p>
          </div>
        )}
      </Loaded>
    </FormDialog>
  );
}
