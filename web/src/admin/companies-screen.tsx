import { Link, useNavigate } from "@tanstack/react-router";
import { ChevronRight, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { newRequestId } from "../api/request-ids.ts";
import { ProjectMark } from "../shared/project-mark.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { PageBody, PageHeader } from "../ui/page.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { Loaded } from "../ui/states.tsx";
import { type Company, change, useCompanies, useOverview } from "./api.ts";
import { useCompanyForm } from "./company-fields.tsx";
import { useWords } from "./words.ts";

export function CompaniesScreen(): ReactNode {
  const t = useWords();
  const overview = useOverview().data;
  const companies = useCompanies();
  return (
    <>
      <PageHeader title={t("totals.companies")}>
        <Button variant="primary" icon={Plus} onClick={() => openDialog(<NewCompany />)}>
          {t("new")}
        </Button>
      </PageHeader>
      <PageBody width="narrow" className="flex flex-col gap-6">
        <dl className="card grid grid-cols-3 divide-x">
          {(["companies", "users", "agents"] as const).map((kind) => (
            <div key={kind} className="px-4 py-3">
              <dt className="text-muted text-xs">{t(`totals.${kind}`)}</dt>
              <dd className="font-semibold text-xl tabular-nums">{overview?.[kind]}</dd>
            </div>
          ))}
        </dl>
        <Loaded query={companies}>
          {(rows) => (
            <ul className="card divide-y overflow-hidden">
              {rows.map((company) => (
                <CompanyRow key={company.uuid} company={company} />
              ))}
            </ul>
          )}
        </Loaded>
      </PageBody>
    </>
  );
}

function CompanyRow({ company }: { company: Company }): ReactNode {
  const t = useWords();
  const { uuid: companyUuid, name, emailDomains, oidcEnabled } = company;
  const counts = [
    t("counts.users", { count: company.userCount }),
    t("counts.agents", { count: company.agentCount }),
    t("counts.projects", { count: company.projectCount }),
  ];
  return (
    <li>
      <Link
        to="/admin/companies/$companyUuid"
        params={{ companyUuid }}
        className="flex items-center gap-3 px-3 py-2.5 -outline-offset-2 hover:bg-subtle"
      >
        <ProjectMark name={name} className="size-7 text-sm" />
        <div className="flex min-w-0 flex-1 gap-x-4 max-sm:flex-col sm:items-center">
          <div className="min-w-0 flex-1">
            <div className="flex flex-wrap items-center gap-x-2 gap-y-0.5">
              <span className="truncate font-medium">{name}</span>
              <Badge tone={oidcEnabled ? "green" : "gray"}>{t(oidcEnabled ? "sso" : "passwords")}</Badge>
              {!company.hasAdmin && <Badge tone="amber">{t("noAdmin")}</Badge>}
            </div>
            <p className="truncate text-muted text-xs">{emailDomains.join(", ") || t("noDomains")}</p>
          </div>
          <span className="text-muted text-xs tabular-nums">{counts.join(" · ")}</span>
        </div>
        <ChevronRight className="text-muted" />
      </Link>
    </li>
  );
}

function NewCompany(): ReactNode {
  const t = useWords();
  const navigate = useNavigate();
  const { fields, values } = useCompanyForm();
  const [requestId] = useState(newRequestId);

  function create(): Promise<unknown> {
    return change<"createCompany">("POST", "/companies", { ...values, requestId }, ({ uuid: companyUuid }) =>
      navigate({ to: "/admin/companies/$companyUuid", params: { companyUuid } }),
    );
  }

  return (
    <FormDialog title={t("new")} description={t("newHint")} action={t("ui:create")} onSubmit={create}>
      {fields}
    </FormDialog>
  );
}
