import { useNavigate, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { showError, useAll, useMe } from "../api/hooks.ts";
import type { Agent } from "../settings/grants.ts";
import { Button } from "../ui/button.tsx";
import { PageBody, PageHeader } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { StepList } from "./frame.tsx";
import { useSetupSkipped } from "./greeting.tsx";
import { AgentStep, DoneStep, InstallStep, KeyStep, PasswordStep, TestStep } from "./step-cards.tsx";
import { ME, type OnboardingSearch, STEPS } from "./steps.ts";
import { useKeys } from "./use-keys.ts";
import { VerifierStep } from "./verifier-step.tsx";
import { WelcomeStep } from "./welcome-step.tsx";
import { useWords } from "./words.ts";

const WITH_KEYS = { key: KeyStep, install: InstallStep, test: TestStep, done: DoneStep };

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
  const reviewer = agents.find(({ uuid }) => uuid === search.verifier && uuid !== search.agent);
  const asked = search.step ?? "welcome";
  const step = agent || asked === "welcome" ? asked : "agent";
  const { keysOf, issue } = useKeys();

  /** Each step is an entry of the history. The one that is left learns what was chosen, or Back would ask for it anew. */
  async function show({ step, ...chosen }: OnboardingSearch): Promise<void> {
    if (Object.keys(chosen).length > 0)
      await navigate({ to: "/onboarding", search: { ...search, ...chosen }, replace: true });
    await navigate({ to: "/onboarding", search: { ...search, ...chosen, step } });
  }

  async function goOnWith(worker: Agent, chosen: Agent | undefined): Promise<void> {
    const hasNewcomer = [worker, chosen].some((each) => each?.keys.length === 0);
    // The agents stand even if a key fails, and the next step offers another.
    if (hasNewcomer && !hasBuiltInPassword) await issue(worker, chosen).catch(showError);
    await show({ step: "key", verifier: chosen?.uuid ?? ME });
  }

  const moves = {
    onBack: () => show({ step: STEPS[STEPS.indexOf(step) - 1] }),
    onNext: () => show({ step: STEPS[STEPS.indexOf(step) + 1] }),
  };

  function card(): ReactNode {
    if (step === "welcome") return <WelcomeStep {...moves} />;
    if (step === "agent" || !agent)
      return (
        <AgentStep
          agent={agent}
          onCreated={({ uuid }) => show({ step: "verifier", agent: uuid, verifier: undefined })}
          {...moves}
        />
      );
    if (step === "verifier") {
      const choice = { agent, reviewer, choseMe: search.verifier === ME };
      return <VerifierStep {...choice} onChosen={(chosen) => goOnWith(agent, chosen)} {...moves} />;
    }
    const onNewKey = (): Promise<void> => issue(agent, reviewer);
    if (hasBuiltInPassword) return <PasswordStep onChanged={() => onNewKey().catch(showError)} {...moves} />;
    const Card = WITH_KEYS[step];
    return <Card agent={agent} reviewer={reviewer} keys={keysOf(agent, reviewer)} onNewKey={onNewKey} {...moves} />;
  }

  return (
    <>
      {step !== "welcome" && <StepList current={step} />}
      {card()}
    </>
  );
}
