import { useNavigate } from "@tanstack/react-router";
import { Bot, Pencil, Plus, ShieldCheck, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { PRESETS } from "../../../src/contract/permissions.ts";
import { useAll, useMe } from "../api/hooks.ts";
import { LanguageSetting } from "../language/language-setting.tsx";
import { NotificationPreferences } from "../notifications/preferences.tsx";
import { SetupGuideSection } from "../onboarding/setup-guide-section.tsx";
import { AccountSection } from "../people/account.tsx";
import { MembersSection } from "../people/members.tsx";
import { OnlineBadge } from "../shared/online.tsx";
import { writeAskingFirst } from "../stopping/ask-first.tsx";
import { Avatar } from "../ui/avatar.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Menu, MenuItem } from "../ui/menu.tsx";
import { PageBody, PageHeader, Section } from "../ui/page.tsx";
import { confirm, openDialog } from "../ui/prompts.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { usePreference } from "../ui/stored-state.ts";
import { Time } from "../ui/time.tsx";
import { UnfoldButton } from "../ui/unfold-button.tsx";
import { WebhooksSection } from "../webhooks/section.tsx";
import { WakeSettings } from "../workspace/wake-settings.tsx";
import { AgentDialog } from "./agent-dialog.tsx";
import { type Agent, isAdminCell, widestPreset } from "./grants.ts";
import { Keys } from "./keys.tsx";
import { permissionName } from "./permission-name.ts";
import { Sessions } from "./sessions.tsx";
import { ThemeSetting } from "./theme-setting.tsx";
import { useWords } from "./words.ts";

export function SettingsScreen(): ReactNode {
  const t = useWords();
  const agents = useAll("listAgents", {});
  const newButton = (
    <Button variant="primary" icon={Plus} onClick={() => openDialog(<AgentDialog />)}>
      {t("agents.new")}
    </Button>
  );
  return (
    <>
      <PageHeader title={t("title")} />
      <PageBody width="narrow" className="flex flex-col gap-10">
        <AccountSection />
        <LanguageSetting />
        <ThemeSetting />
        <Section title={t("agents.title")} description={t("agents.hint")} actions={newButton}>
          <Loaded query={agents}>
            {(rows) =>
              rows.length === 0 ? (
                <Empty icon={Bot} title={t("agents.empty.title")} hint={t("agents.empty.hint")} />
              ) : (
                <ul className="card mt-4 divide-y">
                  {rows.map((agent) => (
                    <AgentItem key={agent.uuid} agent={agent} />
                  ))}
                </ul>
              )
            }
          </Loaded>
        </Section>
        <SetupGuideSection />
        <MembersSection />
        <WebhooksSection />
        <NotificationPreferences />
      </PageBody>
    </>
  );
}

function AgentItem({ agent }: { agent: Agent }): ReactNode {
  const t = useWords();
  const navigate = useNavigate();
  const { uuid: agentUuid, name, owner } = agent;
  // The agent's own time moves only when it checks in.
  const lastActiveAt = [agent.lastActiveAt, ...agent.keys.map((key) => key.lastUsedAt)].filter(Boolean).sort().at(-1);
  const [isOpen, setOpen] = usePreference(`agent.open.${agentUuid}`, false);
  const notMine = owner?.uuid !== useMe().uuid && t("agents.ownerOnly", { owner: owner?.name ?? "" });

  function remove(): void {
    confirm({
      danger: true,
      title: t("agents.deleteTitle", { name }),
      description: t("agents.deleteHint"),
      action: t("agents.delete"),
      onSubmit: () => writeAskingFirst("deleteAgent", { agentUuid }),
    });
  }

  return (
    <li aria-label={name}>
      <div className="flex items-center gap-1 pr-2">
        <UnfoldButton isOpen={isOpen} onChange={setOpen}>
          <Avatar actor={{ type: "agent", name }} className="size-7" />
          <span className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2">
            <span className="truncate font-medium">{name}</span>
            <RoleBadge agent={agent} />
            <OnlineBadge agentUuid={agentUuid} />
            {notMine && (
              <span className="truncate text-muted text-xs">{t("agents.ownedBy", { owner: owner?.name ?? "" })}</span>
            )}
            <span className="text-muted text-xs max-sm:w-full sm:ml-auto">
              {t(lastActiveAt ? "agents.active" : "agents.neverActive")} {lastActiveAt && <Time value={lastActiveAt} />}
            </span>
          </span>
        </UnfoldButton>
        <Menu label={t("agents.actions", { name })}>
          <MenuItem icon={Pencil} disabledReason={notMine} onSelect={() => openDialog(<AgentDialog agent={agent} />)}>
            {t("agents.edit")}
          </MenuItem>
          <MenuItem
            icon={ShieldCheck}
            disabledReason={notMine}
            onSelect={() => navigate({ to: "/onboarding", search: { step: "verifier", agent: agentUuid } })}
          >
            {t("agents.addReviewer")}
          </MenuItem>
          <MenuItem icon={Trash2} danger disabledReason={notMine} onSelect={remove}>
            {t("agents.delete")}
          </MenuItem>
        </Menu>
      </div>
      {isOpen && (
        <div className="flex flex-col gap-4 px-3 pb-4 sm:pl-9.5">
          {agent.persona && <p className="line-clamp-3 text-muted">{agent.persona}</p>}
          {!notMine && <WakeSettings agentUuid={agentUuid} />}
          <Keys agent={agent} disabledReason={notMine} />
          {!notMine && <Sessions agentUuid={agentUuid} />}
        </div>
      )}
    </li>
  );
}

function RoleBadge({ agent: { roles, effectivePermissions: held } }: { agent: Agent }): ReactNode {
  const t = useWords();
  const preset = widestPreset(roles);
  const name = t(`permissions.presets.${preset ?? "custom"}.name`);
  const count = preset ? held.length - PRESETS[preset].length : 0;
  return (
    <Badge tone={held.some(isAdminCell) ? "amber" : "gray"} title={held.map(permissionName).join("\n")}>
      {count > 0 ? t("agents.extras", { preset: name, count }) : name}
    </Badge>
  );
}
