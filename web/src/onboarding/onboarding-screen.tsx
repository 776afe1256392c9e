import { useNavigate, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { showError, useAll, useMe, write } from "../api/hooks.ts";
import type { Agent } from "../settings/grants.ts";
import { Button } from "../ui/button.tsx";
import { PageBody, PageHeader } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { StepList } from "./frame.tsx";
import { useSetupSkipped } from "./greeting.tsx";
import { AgentStep, DoneStep, InstallStep, KeyStep, PasswordStep, TestStep, WelcomeStep } from "./step-cards.tsx";
import { type OnboardingSearch, STEPS } from "./steps.ts";
import { useWords } from "./words.ts";

const AFTER_CREATION = { key: KeyStep, install: InstallStep, test: TestStep, done: DoneStep };

export function OnboardingScreen(): ReactNode {
  const t = useWords();
  const navigate = useNavigate();
  const { step } = useSearch({ from: "/app/onboarding" });
  const [, setSkipped] = useSetupSkipped();

  function skip(): void {
    setSkipped(true);
    navigate({ to: "/inbox" });
  }

  return (
    <>
      <PageHeader title={t("title")}>
        {step !== "done" && (
          <Button variant="ghost" onClick={skip}>
            {t("skip")}
          </Button>
        )}
      </PageHeader>
      <PageBody width="narrow" className="md:pt-10">
        <Loaded query={useAll("listAgents", {})}>{(agents) => <Wizard agents={agents} />}</Loaded>
      </PageBody>
    </>
  );
}

function Wizard({ agents }: { agents: Agent[] }): ReactNode {
  const navigate = useNavigate();
  const { hasBuiltInPassword } = useMe();
  const search = useSearch({ from: "/app/onboarding" });
  const agent = agents.find(({ uuid }) => uuid === search.agent);
  const asked = search.step ?? "welcome";
  const step = agent || asked === "welcome" ? asked : "agent";
  // The only place that holds the key.
  const [issued, setIssued] = useState<{ agentUuid: string; key: string }>();

  function show(change: OnboardingSearch): Promise<void> {
    return navigate({ to: "/onboarding", search: { ...search, ...change }, replace: true });
  }

  async function issueKey({ uuid: agentUuid }: Agent): Promise<void> {
    await write("createApiKey", { agentUuid }, ({ key }) => setIssued({ agentUuid, key }));
  }

  async function goOnWith(created: Agent): Promise<void> {
    // The agent stands even if its key fails, and the next step offers another.
    if (!hasBuiltInPassword) await issueKey(created).catch(showError);
    await show({ step: "key", agent: created.uuid });
  }

  const moves = {
    onBack: () => show({ step: STEPS[STEPS.indexOf(step) - 1] }),
    onNext: () => show({ step: STEPS[STEPS.indexOf(step) + 1] }),
  };

  function card(): ReactNode {
    if (step === "welcome") return <WelcomeStep {...moves} />;
    if (step === "agent" || !agent) return <AgentStep agent={agent} onCreated={goOnWith} {...moves} />;
    if (hasBuiltInPassword) return <PasswordStep onChanged={() => issueKey(agent).catch(showError)} {...moves} />;
    const Card = AFTER_CREATION[step];
    const apiKey = issued?.agentUuid === agent.uuid ? issued.key : undefined;
    return <Card agent={agent} apiKey={apiKey} onNewKey={() => issueKey(agent)} {...moves} />;
  }

  return (
    <>
      <StepList current={step} />
      {card()}
    </>
  );
}
