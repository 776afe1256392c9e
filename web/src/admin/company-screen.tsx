import { Link, useNavigate, useParams } from "@tanstack/react-router";
import { KeyRound, ShieldCheck, ShieldOff, Trash2, UserPlus, Users } from "lucide-react";
import type { ReactNode } from "react";
import { showError } from "../api/hooks.ts";
import type { Answer } from "../api/types.ts";
import { askWhomToInvite, showLink } from "../people/invite.tsx";
import { InvitationRow, type Member, MemberRow } from "../people/rows.tsx";
import { Button } from "../ui/button.tsx";
import { DeleteDialog } from "../ui/delete-dialog.tsx";
import { Form, SubmitButton } from "../ui/form.tsx";
import { MenuItem } from "../ui/menu.tsx";
import { PageBody, PageHeader, Section } from "../ui/page.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { type Company, change, pathOf, useCompany } from "./api.ts";
import { useCompanyForm } from "./company-fields.tsx";
import { useWords } from "./words.ts";

export function CompanyScreen(): ReactNode {
  const t = useWords();
  const { companyUuid } = useParams({ from: "/admin/companies/$companyUuid" });
  return (
    <Loaded query={useCompany(companyUuid)}>
      {(company) => (
        <>
          <PageHeader title={company.name} parent={<Link to="/admin/companies">{t("totals.companies")}</Link>} />
          <PageBody key={company.uuid} width="narrow" className="flex flex-col gap-10">
            <People company={company} />
            <Settings company={company} />
            <Deletion company={company} />
          </PageBody>
        </>
      )}
    </Loaded>
  );
}

function inviteAdmin({ uuid }: Company, email: string): Promise<Answer<"inviteCompanyAdmin">> {
  return change<"inviteCompanyAdmin">("POST", `${pathOf(uuid)}/invitations`, { email });
}

function People({ company }: { company: Answer<"getCompany"> }): ReactNode {
  const t = useWords();
  const { members, invitations, oidcEnabled } = company;
  const inviteButton = (
    <Button
      variant={company.hasAdmin ? "secondary" : "primary"}
      icon={UserPlus}
      onClick={() =>
        askWhomToInvite({
          title: t("people.invite"),
          description: t(oidcEnabled ? "people.inviteSsoHint" : "people.inviteHint"),
          create: (email) => inviteAdmin(company, email),
        })
      }
    >
      {t("people.invite")}
    </Button>
  );
  return (
    <Section title={t("people.title")} description={t("people.hint")} actions={inviteButton}>
      {members.length + invitations.length === 0 ? (
        <div className="card mt-4">
          <Empty
            icon={Users}
            title={t("people.empty")}
            hint={t(oidcEnabled ? "people.emptySsoHint" : "people.emptyHint")}
            className="py-8"
          />
        </div>
      ) : (
        <ul className="card mt-4 divide-y">
          {members.map((member) => (
            <MemberRow key={member.uuid} member={member}>
              <MemberActions company={company} member={member} />
            </MemberRow>
          ))}
          {invitations.map((invitation) => (
            <InvitationRow
              key={invitation.uuid}
              invitation={invitation}
              onRevoke={() => change("DELETE", `${pathOf(company.uuid)}/invitations/${invitation.uuid}`)}
            />
          ))}
        </ul>
      )}
    </Section>
  );
}

function MemberActions({ company, member }: { company: Company; member: Member }): ReactNode {
  const t = useWords();
  const { uuid, email, isAdmin } = member;
  const path = `${pathOf(company.uuid)}/members/${uuid}`;
  return (
    <>
      <MenuItem
        icon={isAdmin ? ShieldOff : ShieldCheck}
        disabledReason={member.isDefault && t("people.alwaysAdmin")}
        onSelect={() => change("PATCH", path, { isAdmin: !isAdmin }).catch(showError)}
      >
        {t(isAdmin ? "people.demote" : "people.promote")}
      </MenuItem>
      {isAdmin && !member.disabledAt && (
        <MenuItem icon={KeyRound} onSelect={() => inviteAdmin(company, email).then(showLink, showError)}>
          {t("people.reset")}
        </MenuItem>
      )}
    </>
  );
}

function Settings({ company }: { company: Company }): ReactNode {
  const t = useWords();
  const { fields, values, isEdited, reset } = useCompanyForm(company);

  async function save(): Promise<void> {
    const { warnings } = await change<"updateCompany">("PATCH", pathOf(company.uuid), values);
    reset();
    if (!warnings) toast.success(t("saved"));
  }

  return (
    <Section title={t("settings")}>
      <Form
        onSubmit={save}
        blocked={!isEdited && t("unchanged")}
        className="card p-4"
        footer={<SubmitButton>{t("ui:save")}</SubmitButton>}
      >
        {fields}
      </Form>
    </Section>
  );
}

function Deletion({ company }: { company: Company }): ReactNode {
  const t = useWords();
  const button = (
    <Button
      icon={Trash2}
      className="text-red"
      disabledReason={company.isDefault && t("deletion.default")}
      onClick={() => openDialog(<DeleteCompanyDialog company={company} />)}
    >
      {t("deletion.action")}
    </Button>
  );
  return <Section title={t("deletion.title")} description={t("deletion.hint")} actions={button} />;
}

function DeleteCompanyDialog({ company: { uuid, name } }: { company: Company }): ReactNode {
  const t = useWords();
  const navigate = useNavigate();
  return (
    <DeleteDialog
      name={name}
      title={t("deletion.question", { name })}
      description={t("deletion.hint")}
      action={t("deletion.action")}
      onSubmit={() => change("DELETE", pathOf(uuid), undefined, () => navigate({ to: "/admin/companies" }))}
    />
  );
}
