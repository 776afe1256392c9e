import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useRead, write } from "../api/hooks.ts";
import type { Result, Row } from "../api/types.ts";
import { useEdit } from "../forms/use-edit.tsx";
import { writeAskingFirst } from "../stopping/ask-first.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Radio } from "../ui/fields.tsx";
import { useFields } from "../ui/use-fields.ts";
import { GroupField, NameFields, useNameLooks } from "./fields.tsx";
import { useWords } from "./words.ts";

type Group = Result<"getGroupDashboard">["group"];

export function GroupDialog({ group: opened }: { group?: Group }): ReactNode {
  const t = useWords();
  const group = useRead("getGroupDashboard", opened ? { groupUuid: opened.uuid } : null).data?.group ?? opened;
  const fields = useEdit(
    { name: group?.name ?? "", description: group?.description ?? "" },
    `group.${group?.uuid ?? "new"}`,
    useNameLooks(),
  );
  const { values, edits, expected, bind } = fields;
  return (
    <FormDialog
      title={t(group ? "group.edit" : "newGroup")}
      action={t(group ? "ui:save" : "ui:create")}
      draft={fields}
      onSubmit={() =>
        group
          ? write("updateProjectGroup", { groupUuid: group.uuid, ...edits, expected })
          : write("createProjectGroup", values)
      }
    >
      <NameFields name={bind("name")} description={bind("description")} />
    </FormDialog>
  );
}

export function DeleteGroupDialog({ group, projectCount }: { group: Group; projectCount: number }): ReactNode {
  const t = useWords();
  const navigate = useNavigate();
  const [deleteProjects, setDeleteProjects] = useState(false);
  return (
    <FormDialog
      danger
      title={t("group.deleteTitle", { name: group.name })}
      action={t("group.delete")}
      onSubmit={() =>
        writeAskingFirst("deleteProjectGroup", { groupUuid: group.uuid, deleteProjects }, () =>
          navigate({ to: "/projects" }),
        )
      }
    >
      {projectCount > 0 && (
        <>
          <Radio
            name="projects"
            label={t("group.keepProjects")}
            hint={t("group.keepProjectsHint")}
            checked={!deleteProjects}
            onChange={() => setDeleteProjects(false)}
          />
          <Radio
            name="projects"
            label={t("group.deleteProjects", { count: projectCount })}
            hint={t("group.deleteProjectsHint")}
            checked={deleteProjects}
            onChange={() => setDeleteProjects(true)}
          />
        </>
      )}
    </FormDialog>
  );
}

export function MoveProjectDialog({ project }: { project: Row<"listProjects"> }): ReactNode {
  const t = useWords();
  const current = project.groupUuid ?? "";
  const { values, bind } = useFields({ group: current });
  return (
    <FormDialog
      title={t("move.title", { name: project.name })}
      description={t("move.hint")}
      action={t("move.action")}
      disabledReason={values.group === current && t("move.same")}
      onSubmit={() => write("moveProjectToGroup", { projectUuid: project.uuid, groupUuid: values.group || null })}
    >
      <GroupField {...bind("group")} />
    </FormDialog>
  );
}
