import { type ReactNode, useState } from "react";
import { write } from "../api/hooks.ts";
import { FormDialog } from "../ui/dialog.tsx";
import type { Idea, Relative } from "./idea.ts";
import { ParentPicker } from "./parent-picker.tsx";
import { useWords } from "./words.ts";

export function ParentDialog({ idea: { uuid: ideaUuid, title, project, parent } }: { idea: Idea }): ReactNode {
  const t = useWords();
  const [chosen, setChosen] = useState<Relative | null>(parent);
  const isChanged = chosen?.uuid !== parent?.uuid;
  return (
    <FormDialog
      title={t("parent.change")}
      description={t("parent.text", { title })}
      action={t("ui:save")}
      onSubmit={() => isChanged && write("editIdea", { ideaUuid, parentUuid: chosen?.uuid ?? null })}
    >
      <ParentPicker projectUuid={project.uuid} childUuid={ideaUuid} value={chosen} onChange={setChosen} />
    </FormDialog>
  );
}
