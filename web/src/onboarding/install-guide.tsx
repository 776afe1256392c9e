import type { ReactNode } from "react";
import { CLIENT_NAMES, CLIENTS, type Client } from "../../../src/contract/client-names.ts";
import { joinKeys, type Keys } from "../../../src/contract/key-pair.ts";
import { Notice } from "../ui/notice.tsx";
import { usePreference } from "../ui/stored-state.ts";
import { Tabs } from "../ui/tabs.tsx";
import { CopyBox } from "./copy-box.tsx";
import { useWords } from "./words.ts";

export const MCP_URL = `${location.origin}/api/mcp`;

/** A shell reads the brackets of an IPv6 address as a pattern. */
export const URL_OPTION = `--url ${location.origin.includes("[") ? `"${location.origin}"` : location.origin}`;

const OTHER = "other";
const PLACEHOLDERS: Keys = { key: "cho_YOUR_KEY", reviewerKey: "cho_REVIEWERS_KEY" };
const INSTALL_COMMAND = "npm install -g --install-links .";

/** The key is no part of it, and so stays out of the shell's history and the process list. */
function addCommand(client: Client): string {
  return `chorus agents add --agents ${client} ${URL_OPTION}`;
}

function KeyBox({ keys }: { keys: Keys }): ReactNode {
  const t = useWords();
  return <CopyBox label={t("key.label")} copyLabel={t("key.copy")} text={joinKeys(keys)} />;
}

export function FreshKey({ keys }: { keys: Keys }): ReactNode {
  const t = useWords();
  return (
    <>
      <Notice tone="amber">{t("key.once")}</Notice>
      <KeyBox keys={keys} />
    </>
  );
}

interface GuideProps {
  /** Undefined after a reload. */
  keys: Keys | undefined;
  hasReviewer?: boolean;
  /** The key is on the screen already. */
  keyIsShown?: boolean;
}

function PluginSteps({ client, keys, keyIsShown }: GuideProps & { client: Client }): ReactNode {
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
        {keys && !keyIsShown && (
          <div className="mt-3">
            <KeyBox keys={keys} />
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

function OtherClient({ keys = PLACEHOLDERS, hasReviewer }: GuideProps): ReactNode {
  const t = useWords();
  const entryWith = (key?: string): string => `${MCP_URL}\nAuthorization: Bearer ${key}`;
  return (
    <div className="flex flex-col gap-4">
      <p>{t("install.otherHint")}</p>
      <CopyBox
        label={t("install.entry")}
        copyLabel={t("install.copy")}
        hint={t("install.secret")}
        text={entryWith(keys.key)}
      />
      {hasReviewer && (
        <CopyBox
          label={t("install.reviewer.label")}
          copyLabel={t("install.reviewer.copy")}
          hint={t("install.reviewer.hint")}
          text={entryWith(keys.reviewerKey)}
        />
      )}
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
