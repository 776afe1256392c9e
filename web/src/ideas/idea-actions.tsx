import { Boxes, FolderInput, Network, Pencil, Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useRead, write } from "../api/hooks.ts";
import { useEdit } from "../forms/use-edit.tsx";
import { TitleAndDescription, useTitleAndDescriptionLooks } from "../proposals/title-and-description.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Menu, MenuItem } from "../ui/menu.tsx";
import { confirm, openDialog } from "../ui/prompts.tsx";
import type { Idea } from "./idea.ts";
import { MoveDialog } from "./move-dialog.tsx";
import { newChildIdea } from "./new-idea.tsx";
import { ParentDialog } from "./parent-dialog.tsx";
import { useWords } from "./words.ts";

export function IdeaMenu({ idea, onDeleted }: { idea: Idea; onDeleted(): unknown }): ReactNode {
  const t = useWords();
  const conversion = idea.isContainer ? "unmake" : "make";

  function askToConvert(): void {
    confirm({
      title: t(`container.${conversion}`),
      description: t(`container.${conversion}Text`, { title: idea.title }),
      action: t("ui:save"),
      onSubmit: () => write("editIdea", { ideaUuid: idea.uuid, isContainer: !idea.isContainer }),
    });
  }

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
      <MenuItem icon={Plus} onSelect={() => newChildIdea(idea)}>
        {t("addChild")}
      </MenuItem>
      <MenuItem icon={Network} onSelect={() => openDialog(<ParentDialog idea={idea} />)}>
        {t("parent.change")}
      </MenuItem>
      <MenuItem icon={Boxes} onSelect={askToConvert}>
        {t(`container.${conversion}`)}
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
        title={bind("title")}
        description={{ ...bind("content"), entity: { entityType: "idea", entityUuid: ideaUuid } }}
      />
    </FormDialog>
  );
}
