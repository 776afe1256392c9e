import { type ReactNode, useState } from "react";
import { queryClient } from "../api/cache.ts";
import { hasCode } from "../api/client.ts";
import { readOptions, showError, write } from "../api/hooks.ts";
import type { Input as InputOf } from "../api/types.ts";
import { FreshKey, InstallGuide } from "../onboarding/install-guide.tsx";
import { PasswordDialog } from "../people/password.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog, FormDialog, useCloseDialog } from "../ui/dialog.tsx";
import { Field, Input, optionsOf, Select } from "../ui/fields.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { useFields } from "../ui/use-fields.ts";
import type { Agent } from "./grants.ts";
import { useWords } from "./words.ts";

const LIFETIMES_IN_DAYS = [7, 30, 90, 365];
const DAY_MS = 86_400_000;

/** Creates a key and shows it. Only that dialog ever holds it. Whoever has the built-in password replaces it first. */
export async function createKey(agent: Agent, options?: Omit<InputOf<"createApiKey">, "agentUuid">): Promise<void> {
  try {
    const { key } = await write("createApiKey", { agentUuid: agent.uuid, ...options });
    openDialog(<ShownKey agentName={agent.name} apiKey={key} />);
  } catch (error) {
    const me = queryClient.getQueryData(readOptions("getMe", {}).queryKey);
    if (!hasCode(error, "BUILT_IN_PASSWORD") || !me?.hasBuiltInPassword) throw error;
    openDialog(<PasswordDialog onChanged={() => createKey(agent, options).catch(showError)} />);
  }
}

export function NewKeyDialog({ agent }: { agent: Agent }): ReactNode {
  const t = useWords();
  const { values, bind } = useFields({ name: "", days: "" });

  // The same for each try, so that a retry is the same request.
  const [openedAt] = useState(Date.now);

  function create(): Promise<void> {
    const expiresAt = values.days ? new Date(openedAt + Number(values.days) * DAY_MS).toISOString() : undefined;
    return createKey(agent, { name: values.name.trim() || undefined, expiresAt });
  }

  return (
    <FormDialog title={t("keys.newTitle", { agent: agent.name })} action={t("keys.create")} onSubmit={create}>
      <Field label={t("keys.name")} hint={t("keys.nameHint")} optional>
        <Input {...bind("name")} />
      </Field>
      <Field label={t("keys.expiry")}>
        <Select {...bind("days")}>
          <option value="">{t("keys.never")}</option>
          {optionsOf(LIFETIMES_IN_DAYS, (count) => t("keys.inDays", { count }))}
        </Select>
      </Field>
    </FormDialog>
  );
}

function ShownKey({ agentName, apiKey }: { agentName: string; apiKey: string }): ReactNode {
  const t = useWords();
  return (
    <Dialog wide title={t("keys.shown.title", { agent: agentName })}>
      <div className="flex flex-col gap-4">
        <FreshKey keys={{ key: apiKey }} />
        <InstallGuide keys={{ key: apiKey }} keyIsShown />
        <Button variant="primary" className="self-end" onClick={useCloseDialog()}>
          {t("keys.shown.done")}
        </Button>
      </div>
    </Dialog>
  );
}
