import { useMutation } from "@tanstack/react-query";
import { Switch as Radix } from "radix-ui";
import { type ReactNode, useId } from "react";
import type { NotificationSwitch } from "../../../src/contract/vocabulary.ts";
import { showError, useRead, write } from "../api/hooks.ts";
import { Section } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { useToastsWanted } from "./live.ts";
import { useWords } from "./words.ts";

const GROUPS = ["plans", "tasks", "discussion", "routine"] as const;

const GROUP_OF: Record<NotificationSwitch, (typeof GROUPS)[number]> = {
  ideaClaimed: "plans",
  elaborationRequested: "plans",
  elaborationAnswered: "plans",
  proposalSubmitted: "plans",
  proposalApproved: "plans",
  proposalRejected: "plans",
  taskAssigned: "tasks",
  taskVerified: "tasks",
  taskReopened: "tasks",
  commentAdded: "discussion",
  mentioned: "discussion",
  agentComments: "routine",
  automaticReviews: "routine",
  agentProgress: "routine",
  taskStatusChanged: "routine",
};

const SWITCHES = Object.keys(GROUP_OF) as NotificationSwitch[];

export function NotificationPreferences(): ReactNode {
  const t = useWords();
  const [wantsToasts, setWantsToasts] = useToastsWanted();
  return (
    <Section title={t("title")} description={t("preferences.hint")}>
      <Loaded query={useRead("getNotificationPreferences", {})}>
        {(saved) => (
          <div className="card mt-4 divide-y">
            {GROUPS.map((group) => (
              <Group
                key={group}
                title={t(`preferences.groups.${group}`)}
                hint={group === "routine" ? t("preferences.routineHint") : undefined}
              >
                {SWITCHES.filter((name) => GROUP_OF[name] === group).map((name) => (
                  <SavingSwitch key={name} name={name} isOn={saved[name]} />
                ))}
              </Group>
            ))}
            <Group title={t("preferences.groups.browser")}>
              <Switch label={t("preferences.toasts")} isOn={wantsToasts} onChange={setWantsToasts} />
            </Group>
          </div>
        )}
      </Loaded>
    </Section>
  );
}

function Group({ title, hint, children }: { title: string; hint?: string; children: ReactNode }): ReactNode {
  return (
    <div className="px-4 py-3">
      <h3 className="mb-1 font-medium text-muted text-xs">{title}</h3>
      {hint && <p className="mb-1 text-muted text-xs">{hint}</p>}
      <div className="grid gap-x-10 sm:grid-cols-2">{children}</div>
    </div>
  );
}

/** Shows the new position at once, and falls back if saving fails. */
function SavingSwitch({ name, isOn }: { name: NotificationSwitch; isOn: boolean }): ReactNode {
  const t = useWords();
  const { mutate, isPending, variables } = useMutation({
    // Quick flips are saved in their order.
    scope: { id: `preference.${name}` },
    mutationFn: (next: boolean) => write("setNotificationPreferences", { [name]: next }),
    onError: showError,
  });
  return <Switch label={t(`preferences.switches.${name}`)} isOn={isPending ? variables : isOn} onChange={mutate} />;
}

function Switch({ label, isOn, onChange }: { label: string; isOn: boolean; onChange(isOn: boolean): void }): ReactNode {
  const id = useId();
  return (
    <div className="flex min-h-8 items-center gap-3">
      <label htmlFor={id} className="flex-1 cursor-pointer py-1">
        {label}
      </label>
      <Radix.Root
        id={id}
        checked={isOn}
        onCheckedChange={(next) => onChange(next)}
        className="h-4.5 w-8 shrink-0 rounded-full bg-line-strong p-0.5 transition-colors aria-checked:bg-primary"
      >
        <Radix.Thumb className="block size-3.5 rounded-full bg-white shadow-card transition-transform data-[state=checked]:translate-x-3.5" />
      </Radix.Root>
    </div>
  );
}
