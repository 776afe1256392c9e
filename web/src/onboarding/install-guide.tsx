import type { ReactNode } from "react";
import { CLIENT_NAMES, CLIENTS, type Client } from "../../../src/install/clients.ts";
import { Notice } from "../ui/notice.tsx";
import { usePreference } from "../ui/stored-state.ts";
import { Tabs } from "../ui/tabs.tsx";
import { CopyBox } from "./copy-box.tsx";
import { useWords } from "./words.ts";

export const MCP_URL = `${location.origin}/api/mcp`;

const OTHER = "other";
const KEY_PLACEHOLDER = "cho_YOUR_KEY";
const INSTALL_COMMAND = "npm install -g --install-links .";

/** The key is no part of it, and so stays out of the shell's history and the process list. */
function addCommand(client: Client): string {
  // A shell reads the brackets of an IPv6 address as a pattern.
  const url = location.origin.includes("[") ? `"${location.origin}"` : location.origin;
  return `chorus agents add --agents ${client} --url ${url}`;
}

function KeyBox({ apiKey }: { apiKey: string }): ReactNode {
  const t = useWords();
  return <CopyBox label={t("key.label")} copyLabel={t("key.copy")} text={apiKey} />;
}

export function FreshKey({ apiKey }: { apiKey: string }): ReactNode {
  const t = useWords();
  return (
    <>
      <Notice tone="amber">{t("key.once")}</Notice>
      <KeyBox apiKey={apiKey} />
    </>
  );
}

interface GuideProps {
  /** Undefined after a reload. */
  apiKey: string | undefined;
  /** The key is on the screen already. */
  keyIsShown?: boolean;
}

function PluginSteps({ client, apiKey, keyIsShown }: GuideProps & { client: Client }): ReactNode {
  const t = useWords();
  const name = CLIENT_NAMES[client];
  return (
    <ol className="list-decimal space-y-4 pl-4 *:pl-1.5 marker:font-medium marker:text-muted">
      <li>
        <CopyBox
          label={t("install.command.label")}
          hint={t("install.command.hint", { client: name })}
          copyLabel={t("install.command.copy")}
          text={INSTALL_COMMAND}
        />
      </li>
      <li>
        <CopyBox
          label={t("install.plugin.label")}
          hint={t("install.plugin.hint")}
          copyLabel={t("install.plugin.copy")}
          text={addCommand(client)}
        />
        {apiKey && !keyIsShown && (
          <div className="mt-3">
            <KeyBox apiKey={apiKey} />
          </div>
        )}
      </li>
      <li>
        <p className="font-medium">{t("install.restart", { client: name })}</p>
        {client === "codex" && <p className="mt-1 text-muted">{t("install.trust")}</p>}
      </li>
    </ol>
  );
}

function OtherClient({ apiKey = KEY_PLACEHOLDER }: GuideProps): ReactNode {
  const t = useWords();
  return (
    <div className="flex flex-col gap-4">
      <p>{t("install.otherHint")}</p>
      <CopyBox
        label={t("install.entry")}
        copyLabel={t("install.copy")}
        hint={t("install.secret")}
        text={`${MCP_URL}\nAuthorization: Bearer ${apiKey}`}
      />
      <CopyBox
        label={t("install.skills.label")}
        copyLabel={t("install.skills.copy")}
        hint={t("install.skills.hint")}
        text={`${location.origin}/skill/chorus/SKILL.md`}
      />
    </div>
  );
}

export function InstallGuide(props: GuideProps): ReactNode {
  const t = useWords();
  const [chosen, choose] = usePreference("onboarding.client", "claude-code");
  const client = CLIENTS.find((id) => id === chosen);
  const options = CLIENTS.map((id) => ({ value: id, label: CLIENT_NAMES[id] }));
  return (
    <Tabs<string>
      label={t("install.clients")}
      value={client ?? OTHER}
      onChange={choose}
      options={[...options, { value: OTHER, label: t("install.other") }]}
    >
      {client ? <PluginSteps client={client} {...props} /> : <OtherClient {...props} />}
    </Tabs>
  );
}
