import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Notice } from "../ui/notice.tsx";
import { usePreference } from "../ui/stored-state.ts";
import { Tabs } from "../ui/tabs.tsx";
import { CLIENTS, genericEntry } from "./clients.ts";
import { CopyBox } from "./copy-box.tsx";

export const MCP_URL = `${location.origin}/api/mcp`;

const OTHER = "other";

export function FreshKey({ apiKey }: { apiKey: string }): ReactNode {
  const { t } = useTranslation("onboarding");
  return (
    <>
      <Notice tone="amber">{t("key.once")}</Notice>
      <CopyBox label={t("key.label")} copyLabel={t("key.copy")} text={apiKey} />
    </>
  );
}

export function InstallGuide({ apiKey }: { apiKey: string }): ReactNode {
  const { t } = useTranslation("onboarding");
  const [chosen, choose] = usePreference("onboarding.client", "claude-code");
  const client = CLIENTS.find(({ id }) => id === chosen);
  const options = CLIENTS.map(({ id, name }) => ({ value: id, label: name }));
  return (
    <Tabs
      label={t("install.clients")}
      value={client?.id ?? OTHER}
      onChange={choose}
      options={[...options, { value: OTHER, label: t("install.other") }]}
    >
      <p className="mb-3">
        {client ? t("install.addTo", { file: client.file, client: client.name }) : t("install.otherHint")}
      </p>
      <CopyBox
        label={t("install.entry")}
        copyLabel={t("install.copy")}
        hint={t("install.secret")}
        text={(client?.entry ?? genericEntry)(MCP_URL, `Bearer ${apiKey}`)}
      />
    </Tabs>
  );
}
