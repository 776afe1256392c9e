import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useMe } from "../api/hooks.ts";
import type { Answer } from "../api/types.ts";
import { post } from "../login/api.ts";
import { usePasswordForm } from "../people/password.tsx";
import { Button, buttonClass } from "../ui/button.tsx";
import { Field, Input } from "../ui/fields.tsx";
import { Form, SubmitButton } from "../ui/form.tsx";
import { Failure, Notice } from "../ui/notice.tsx";
import { PageBody, PageHeader } from "../ui/page.tsx";
import { useFields } from "../ui/use-fields.ts";
import { StepCard } from "./frame.tsx";
import { useWords } from "./words.ts";

type Request = Answer<"describeSetup"> & { code: string };

/** The code is always typed. If a link could fill it in, one click on a stranger's link would give them keys. */
function CodeCard({ onFound }: { onFound(request: Request): void }): ReactNode {
  const t = useWords();
  const { values, bind } = useFields({ code: "" });
  return (
    <StepCard title={t("approval.code.title")} text={t("approval.code.text")}>
      <Form
        onSubmit={async () => onFound({ ...(await post("describeSetup", values)), ...values })}
        footer={<SubmitButton>{t("approval.code.action")}</SubmitButton>}
      >
        <Field label={t("approval.code.label")}>
          <Input
            required
            autoFocus
            autoComplete="off"
            autoCapitalize="characters"
            spellCheck={false}
            maxLength={32}
            placeholder="XXXX-XXXX"
            className="h-11 text-center font-mono text-lg uppercase tracking-widest max-md:text-lg"
            {...bind("code")}
          />
        </Field>
      </Form>
    </StepCard>
  );
}

function Facts({ facts }: { facts: [term: string, value: string | undefined][] }): ReactNode {
  return (
    <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-4 gap-y-1.5 rounded-md bg-canvas p-3">
      {facts
        .filter(([, value]) => value)
        .map(([term, value]) => (
          <div key={term} className="contents">
            <dt className="text-muted">{term}</dt>
            <dd className="wrap-anywhere font-medium">{value}</dd>
          </div>
        ))}
    </dl>
  );
}

function Consequences({ agents }: Pick<Request, "agents">): ReactNode {
  const t = useWords();
  const items = [
    ...agents.map(({ role, name, uuid }) => ({
      title: t(uuid ? "approval.request.existing" : "approval.request.created", { name }),
      text: t(`approval.request.${role}`),
    })),
    { title: t("approval.request.project"), text: t("approval.request.projectText") },
  ];
  return (
    <ul className="flex list-disc flex-col gap-2 pl-4 marker:text-muted">
      {items.map(({ title, text }) => (
        <li key={title}>
          <p className="wrap-anywhere font-medium">{title}</p>
          <p className="text-muted">{text}</p>
        </li>
      ))}
    </ul>
  );
}

function RequestCard({ request, onDecided }: { request: Request; onDecided(approved: boolean): void }): ReactNode {
  const t = useWords();
  const { name, workspaceName, hasBuiltInPassword } = useMe();
  const password = usePasswordForm();
  const [denialError, setDenialError] = useState<Error | null>(null);
  const { code, machine, directory, remote, otherAddress, agents } = request;

  async function decide(approve: boolean): Promise<void> {
    // A key beside the built-in password would lock this person out.
    if (approve && hasBuiltInPassword) await password.change();
    await post("decideSetup", { code, approve });
    onDecided(approve);
  }

  const buttons = (
    <>
      <Button onClick={() => decide(false).catch(setDenialError)}>{t("approval.request.deny")}</Button>
      <SubmitButton>{t("approval.request.approve")}</SubmitButton>
    </>
  );
  return (
    <StepCard title={t("approval.request.title")} text={t("approval.request.text", { name, workspaceName })}>
      <Facts
        facts={[
          [t("approval.request.machine"), machine],
          [t("approval.request.directory"), directory],
          [t("approval.request.remote"), remote],
        ]}
      />
      <Consequences agents={agents} />
      <Notice tone="amber">
        <p>{t("approval.request.caution")}</p>
        {otherAddress && <p className="mt-1 font-medium">{t("approval.request.elsewhere", { otherAddress })}</p>}
      </Notice>
      <Form onSubmit={() => decide(true)} footer={buttons}>
        {hasBuiltInPassword && (
          <>
            <div className="border-t pt-4">
              <h3 className="font-medium">{t("password.title")}</h3>
              <p className="text-muted">{t("password.text")}</p>
            </div>
            {password.fields}
          </>
        )}
        <Failure error={denialError} />
      </Form>
    </StepCard>
  );
}

/** Where a person approves what `chorus init` asks for. */
export function ApprovalScreen(): ReactNode {
  const t = useWords();
  const [request, setRequest] = useState<Request>();
  const [outcome, setOutcome] = useState<"approved" | "denied">();

  function card(): ReactNode {
    if (!request) return <CodeCard onFound={setRequest} />;
    if (!outcome)
      return <RequestCard request={request} onDecided={(approved) => setOutcome(approved ? "approved" : "denied")} />;
    const inbox = (
      <Link to="/inbox" className={buttonClass()}>
        {t("done.inbox")}
      </Link>
    );
    return <StepCard title={t(`approval.${outcome}.title`)} text={t(`approval.${outcome}.text`)} buttons={inbox} />;
  }

  return (
    <>
      <PageHeader title={t("approval.title")} />
      <PageBody width="narrow" className="md:pt-10">
        {card()}
      </PageBody>
    </>
  );
}
