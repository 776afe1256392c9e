import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { usePages, write } from "../api/hooks.ts";
import { IdeaBadge } from "../ideas/idea-badge.tsx";
import { useProjectUuid } from "../shell/project.ts";
import { Checkbox } from "../ui/fields.tsx";
import { Form, SubmitButton } from "../ui/form.tsx";
import { LoadMore } from "../ui/load-more.tsx";
import { PageBody, PageHeader } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { useFields } from "../ui/use-fields.ts";
import { ProposalsLink } from "./proposals-link.tsx";
import { TitleAndDescription } from "./title-and-description.tsx";
import { useWords } from "./words.ts";

export function NewProposalScreen(): ReactNode {
  const t = useWords();
  const navigate = useNavigate();
  const projectUuid = useProjectUuid();
  const { idea } = useSearch({ from: "/app/projects/$projectUuid/proposals/new" });
  const ideas = usePages("getIdeaTracker", { projectUuid, pageSize: 100 });
  const fields = useFields(
    { title: "", description: "", inputUuids: idea ? [idea] : [] },
    `newProposal.${projectUuid}`,
  );
  const { values, bind, set } = fields;
  const { inputUuids } = values;

  function create(): Promise<unknown> {
    return write("createProposal", { projectUuid, inputType: "idea", ...values }, ({ uuid: proposalUuid }) =>
      navigate({ to: "/projects/$projectUuid/proposals/$proposalUuid", params: { projectUuid, proposalUuid } }),
    );
  }

  function choose(uuid: string, isChosen: boolean): void {
    set({ inputUuids: isChosen ? [...inputUuids, uuid] : inputUuids.filter((other) => other !== uuid) });
  }

  return (
    <>
      <PageHeader title={t("new")} parent={<ProposalsLink />} />
      <PageBody width="narrow">
        <Form
          draft={fields}
          onSubmit={create}
          blocked={inputUuids.length === 0 && t("create.chooseIdea")}
          footer={
            <>
              <p className="flex-1 text-muted">{t("create.hint")}</p>
              <SubmitButton>{t("create.action")}</SubmitButton>
            </>
          }
        >
          <TitleAndDescription title={bind("title")} description={bind("description")} />
          <fieldset className="min-w-0">
            <legend className="mb-1.5 font-medium">{t("fields.ideas")}</legend>
            <Loaded query={ideas}>
              {({ rows }) => (
                <div className="card max-h-80 divide-y overflow-y-auto">
                  {rows
                    .filter(({ isContainer }) => !isContainer)
                    .map(({ uuid, title, badgeHint }) => (
                      <div key={uuid} className="flex items-start gap-3 px-3 py-2">
                        <Checkbox
                          label={title}
                          checked={inputUuids.includes(uuid)}
                          onChange={(event) => choose(uuid, event.target.checked)}
                          className="min-w-0 flex-1"
                        />
                        <IdeaBadge hint={badgeHint} />
                      </div>
                    ))}
                  {rows.every(({ isContainer }) => isContainer) && (
                    <p className="px-3 py-2 text-muted">
                      {t("create.noIdeas")}{" "}
                      <Link to="/projects/$projectUuid/dashboard" params={{ projectUuid }} className="link">
                        {t("create.toIdeas")}
                      </Link>
                    </p>
                  )}
                  <LoadMore query={ideas} />
                </div>
              )}
            </Loaded>
          </fieldset>
        </Form>
      </PageBody>
    </>
  );
}
