import { Link } from "@tanstack/react-router";
import { CircleCheck, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import type { Keys } from "../../../src/contract/key-pair.ts";
import { SETUP_GRANTS } from "../../../src/contract/setup.ts";
import { useAll } from "../api/hooks.ts";
import { usePasswordForm } from "../people/password.tsx";
import { useAgentForm } from "../settings/agent-form.tsx";
import type { Agent } from "../settings/grants.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { Form, SubmitButton } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { cn } from "../ui/style.ts";
import { CopyBox } from "./copy-box.tsx";
import { BackButton, StepCard, StepForm } from "./frame.tsx";
import { FreshKey, InstallGuide, MCP_URL } from "./install-guide.tsx";
import { useWords } from "./words.ts";

interface StepProps {
  agent: Agent;
  onBack(): void;
  onNext(): void;
}

interface AgentStepProps extends Omit<StepProps, "agent"> {
  /** Set on the way back, when the form edits the agent that it made. */
  agent: Agent | undefined;
  onCreated(agent: Agent): Promise<void>;
}

export function AgentStep({ agent, onCreated, onBack, onNext }: AgentStepProps): ReactNode {
  const t = useWords();
  const { fields, draft, disabledReason, save } = useAgentForm(agent, onCreated, SETUP_GRANTS.builder);

  async function submit(): Promise<void> {
    await save();
    if (agent) onNext();
  }

  return (
    <StepCard title={t("agent.title")} text={t("agent.text")}>
      <StepForm
        action={t(agent ? "next" : "agent.create")}
        disabledReason={disabledReason}
        draft={draft}
        onSubmit={submit}
        onBack={onBack}
      >
        {fields}
      </StepForm>
    </StepCard>
  );
}

function BackAndNext({ onBack, onNext }: Omit<StepProps, "agent">): ReactNode {
  const t = useWords();
  return (
    <>
      <BackButton onClick={onBack} />
      <Button variant="primary" onClick={onNext}>
        {t("next")}
      </Button>
    </>
  );
}

/** Stands in for the steps that need a key, which cannot be made with the built-in password. */
export function PasswordStep({ onChanged, onBack }: { onChanged(): Promise<void>; onBack(): void }): ReactNode {
  const t = useWords();
  const { fields, change } = usePasswordForm(onChanged);
  return (
    <StepCard title={t("password.title")} text={t("password.text")}>
      <StepForm action={t("password.action")} onSubmit={change} onBack={onBack}>
        {fields}
      </StepForm>
    </StepCard>
  );
}

interface KeyStepProps extends StepProps {
  reviewer: Agent | undefined;
  /** Undefined after a reload. */
  keys: Keys | undefined;
  onNewKey(): Promise<void>;
}

function LostKey({ onNewKey }: Pick<KeyStepProps, "onNewKey">): ReactNode {
  const t = useWords();
  return (
    <Notice>
      <Form
        onSubmit={onNewKey}
        className="items-start gap-2"
        footer={
          <SubmitButton variant="secondary" size="sm">
            {t("key.another")}
          </SubmitButton>
        }
      >
        {t("key.lost")}
      </Form>
    </Notice>
  );
}

export function KeyStep({ agent, reviewer, keys, onNewKey, ...moves }: KeyStepProps): ReactNode {
  const t = useWords();
  return (
    <StepCard
      title={t("key.title")}
      text={t(reviewer ? "key.pair" : "key.text", { agent: agent.name, reviewer: reviewer?.name ?? "" })}
      buttons={<BackAndNext {...moves} />}
    >
      {keys ? <FreshKey keys={keys} /> : <LostKey onNewKey={onNewKey} />}
    </StepCard>
  );
}

export function InstallStep({ agent, reviewer, keys, onNewKey, ...moves }: KeyStepProps): ReactNode {
  const t = useWords();
  return (
    <StepCard
      title={t("install.title")}
      text={t("install.text", { agent: agent.name })}
      buttons={<BackAndNext {...moves} />}
    >
      {!keys && <LostKey onNewKey={onNewKey} />}
      <InstallGuide keys={keys} hasReviewer={Boolean(reviewer)} />
    </StepCard>
  );
}

/** The agent's record is live and keeps its check-in, so one that came earlier counts too. */
export function TestStep({ agent: { name, lastActiveAt }, onBack, onNext }: StepProps): ReactNode {
  const t = useWords();
  const buttons = (
    <>
      <BackButton onClick={onBack} />
      <Button variant={lastActiveAt ? "primary" : "secondary"} onClick={onNext}>
        {t(lastActiveAt ? "next" : "test.skip")}
      </Button>
    </>
  );
  return (
    <StepCard title={t("test.title")} text={t("test.text")} buttons={buttons}>
      <CopyBox label={t("test.label")} copyLabel={t("test.copy")} text={t("test.prompt")} />
      <Notice
        role="status"
        tone={lastActiveAt ? "green" : "gray"}
        icon={lastActiveAt ? CircleCheck : LoaderCircle}
        className={cn("py-3", !lastActiveAt && "[&>svg]:animate-spin")}
      >
        <p className="font-medium">{t(lastActiveAt ? "test.connected" : "test.waiting", { agent: name })}</p>
        {!lastActiveAt && <p className="mt-0.5">{t("test.help", { url: MCP_URL })}</p>}
      </Notice>
    </StepCard>
  );
}

export function DoneStep({ agent: { name, lastActiveAt }, reviewer, onBack }: KeyStepProps): ReactNode {
  const t = useWords();
  const hasProjects = Boolean(useAll("listProjects", {}).data?.length);
  const buttons = (
    <>
      <BackButton onClick={onBack} />
      <Link to="/inbox" className={buttonClass()}>
        {t("done.inbox")}
      </Link>
      <Link to={hasProjects ? "/projects" : "/projects/new"} className={buttonClass({ variant: "primary" })}>
        {t(hasProjects ? "done.projects" : "done.newProject")}
      </Link>
    </>
  );
  return (
    <StepCard
      title={t(lastActiveAt ? "done.title" : "done.untested", { agent: name })}
      text={t("done.text")}
      buttons={buttons}
    >
      <Notice>{t(reviewer ? "done.reviewed" : "done.waits", { agent: name, reviewer: reviewer?.name ?? "" })}</Notice>
    </StepCard>
  );
}
