import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { INBOX_KINDS, type InboxKind } from "../../../src/contract/vocabulary.ts";
import { WEBHOOK_FORMATS, type WebhookFormat } from "../../../src/contract/webhooks.ts";
import { write } from "../api/hooks.ts";
import { CopyBox } from "../onboarding/copy-box.tsx";
import { useWords } from "../settings/words.ts";
import { Button } from "../ui/button.tsx";
import { Dialog, FormDialog, useCloseDialog } from "../ui/dialog.tsx";
import { Checkbox, Field, Input, optionsOf, Select } from "../ui/fields.tsx";
import { Notice } from "../ui/notice.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { useFields } from "../ui/use-fields.ts";

const KNOWN_URLS: [RegExp, WebhookFormat][] = [
  [/^https:\/\/hooks\.slack\.com\//i, "slack"],
  [/^https:\/\/(\w+\.)?discord(app)?\.com\//i, "discord"],
  [/^https?:\/\/ntfy\./i, "ntfy"],
];

/** The format follows the URL until the person chooses one. */
function formatOf(url: string): WebhookFormat {
  return KNOWN_URLS.find(([pattern]) => pattern.test(url))?.[1] ?? (url ? "standard" : "ntfy");
}

export function NewWebhookDialog(): ReactNode {
  const t = useWords();
  const { t: inbox } = useTranslation("inbox");
  const { values, edits, set, bind } = useFields({
    url: "",
    format: formatOf(""),
    wantsAll: true,
    kinds: [...INBOX_KINDS] as InboxKind[],
  });
  const { wantsAll, kinds } = values;
  const url = values.url.trim();
  const format = edits.format ?? formatOf(url);

  async function create(): Promise<void> {
    const { secret } = await write("createWebhook", { url, format, events: wantsAll ? undefined : kinds });
    if (secret) openDialog(<ShownSecret secret={secret} />);
  }

  function toggle(kind: InboxKind): void {
    set({ kinds: INBOX_KINDS.filter((one) => kinds.includes(one) !== (one === kind)) });
  }

  return (
    <FormDialog
      title={t("webhooks.add")}
      action={t("webhooks.create")}
      disabledReason={!wantsAll && kinds.length === 0 && t("webhooks.noKinds")}
      onSubmit={create}
    >
      <Field label={t("webhooks.url")} hint={t("webhooks.urlHint")}>
        <Input
          required
          inputMode="url"
          autoCapitalize="none"
          spellCheck={false}
          placeholder="https://"
          {...bind("url")}
        />
      </Field>
      <Field label={t("webhooks.format")} hint={t(`webhooks.formats.${format}.hint`)}>
        <Select {...bind("format")} value={format}>
          {optionsOf(WEBHOOK_FORMATS, (one) => t(`webhooks.formats.${one}.name`))}
        </Select>
      </Field>
      <Checkbox label={t("webhooks.everything")} checked={wantsAll} onChange={() => set({ wantsAll: !wantsAll })} />
      {!wantsAll && (
        <fieldset aria-label={t("webhooks.kinds")} className="grid gap-1.5 pl-6 sm:grid-cols-2">
          {INBOX_KINDS.map((kind) => (
            <Checkbox
              key={kind}
              label={inbox(`kind.${kind}`)}
              checked={kinds.includes(kind)}
              onChange={() => toggle(kind)}
            />
          ))}
        </fieldset>
      )}
    </FormDialog>
  );
}

function ShownSecret({ secret }: { secret: string }): ReactNode {
  const t = useWords();
  return (
    <Dialog title={t("webhooks.secret.title")}>
      <div className="flex flex-col gap-4">
        <Notice tone="amber">{t("webhooks.secret.once")}</Notice>
        <CopyBox
          label={t("webhooks.secret.label")}
          hint={t("webhooks.secret.hint")}
          copyLabel={t("webhooks.secret.copy")}
          text={secret}
        />
        <Button variant="primary" className="self-end" onClick={useCloseDialog()}>
          {t("keys.shown.done")}
        </Button>
      </div>
    </Dialog>
  );
}
