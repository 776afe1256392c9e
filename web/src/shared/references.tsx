import { BookOpen, FolderGit2, GitPullRequest, type LucideIcon, Newspaper, Pencil, Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { REFERENCE_TYPES, type ReferenceType } from "../../../src/contract/vocabulary.ts";
import { useRead, write } from "../api/hooks.ts";
import type { Input as InputOf, Result } from "../api/types.ts";
import { useEdit } from "../forms/use-edit.tsx";
import { IconButton } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Field, Input, optionsOf, Select, Textarea } from "../ui/fields.tsx";
import { Menu, MenuItem } from "../ui/menu.tsx";
import { Section } from "../ui/page.tsx";
import { confirm, openDialog } from "../ui/prompts.tsx";
import { ExternalLink } from "./links.tsx";

type Reference = Result<"addReference">;
type Target = Pick<InputOf<"addReference">, "targetType" | "targetUuid">;

const ICONS: Record<ReferenceType, LucideIcon> = {
  docs: BookOpen,
  repo: FolderGit2,
  issue_pr: GitPullRequest,
  paper_blog: Newspaper,
};

/** A whole section, with its heading. */
export function References({ references, ...target }: Target & { references: Reference[] }): ReactNode {
  const { t } = useTranslation(["shared", "ui"]);

  function edit(reference?: Reference): void {
    openDialog(<ReferenceDialog target={target} reference={reference} />);
  }

  function remove({ uuid, title }: Reference): void {
    confirm({
      title: t("references.removeTitle"),
      description: title,
      action: t("ui:remove"),
      danger: true,
      onSubmit: () => write("removeReference", { uuid }),
    });
  }

  return (
    <Section
      title={t("references.title")}
      actions={<IconButton icon={Plus} label={t("references.add")} onClick={() => edit()} />}
    >
      {references.length === 0 && <p className="text-muted">{t("references.empty")}</p>}
      <ul className="flex flex-col gap-1">
        {references.map((reference) => {
          const Icon = ICONS[reference.type];
          return (
            <li key={reference.uuid} className="flex gap-2">
              <Icon role="img" aria-label={t(`references.type.${reference.type}`)} className="mt-1.5 text-muted" />
              <div className="min-w-0 flex-1 pt-1">
                <ExternalLink href={reference.url}>{reference.title}</ExternalLink>
                {reference.notes && <p className="whitespace-pre-wrap text-muted">{reference.notes}</p>}
              </div>
              <Menu label={t("references.actions", { title: reference.title })}>
                <MenuItem icon={Pencil} onSelect={() => edit(reference)}>
                  {t("ui:edit")}
                </MenuItem>
                <MenuItem icon={Trash2} danger onSelect={() => remove(reference)}>
                  {t("ui:remove")}
                </MenuItem>
              </Menu>
            </li>
          );
        })}
      </ul>
    </Section>
  );
}

/** A reference is read with its record. */
function useCurrent({ targetType, targetUuid }: Target, opened: Reference | undefined): Reference | undefined {
  const reads = [
    useRead("getIdea", targetType === "idea" ? { ideaUuid: targetUuid } : null),
    useRead("getProposal", targetType === "proposal" ? { proposalUuid: targetUuid, section: "full" } : null),
    useRead("getTask", targetType === "task" ? { taskUuid: targetUuid } : null),
  ];
  return reads.flatMap(({ data }) => data?.references ?? []).find(({ uuid }) => uuid === opened?.uuid) ?? opened;
}

function ReferenceDialog({ target, reference: opened }: { target: Target; reference?: Reference }): ReactNode {
  const { t } = useTranslation(["shared", "ui"]);
  const reference = useCurrent(target, opened);
  const fields = useEdit(
    {
      url: reference?.url ?? "",
      title: reference?.title ?? "",
      type: reference?.type ?? "docs",
      notes: reference?.notes ?? "",
    },
    `reference.${target.targetUuid}.${reference?.uuid ?? "new"}`,
    {
      url: { label: t("references.fields.url") },
      title: { label: t("references.fields.title") },
      type: { label: t("references.fields.type"), describe: (type) => t(`references.type.${type}`) },
      notes: { label: t("references.fields.notes"), isProse: true },
    },
  );
  const { values, edits, expected, bind } = fields;
  return (
    <FormDialog
      title={t(reference ? "references.edit" : "references.add")}
      action={t("ui:save")}
      draft={fields}
      onSubmit={() =>
        reference
          ? write("updateReference", { uuid: reference.uuid, ...edits, expected })
          : write("addReference", { ...target, ...values })
      }
    >
      <Field label={t("references.fields.url")}>
        <Input required type="url" {...bind("url")} />
      </Field>
      <Field label={t("references.fields.title")}>
        <Input required {...bind("title")} />
      </Field>
      <Field label={t("references.fields.type")}>
        <Select {...bind("type")}>{optionsOf(REFERENCE_TYPES, (type) => t(`references.type.${type}`))}</Select>
      </Field>
      <Field label={t("references.fields.notes")} optional>
        <Textarea {...bind("notes")} />
      </Field>
    </FormDialog>
  );
}
