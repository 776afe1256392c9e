import { Plus, Send, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { queryClient } from "../api/cache.ts";
import { useAll, useWrite, write } from "../api/hooks.ts";
import type { Row } from "../api/types.ts";
import { useWords } from "../settings/words.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { Section } from "../ui/page.tsx";
import { confirm, openDialog } from "../ui/prompts.tsx";
import { Loaded } from "../ui/states.tsx";
import { UnfoldButton } from "../ui/unfold-button.tsx";
import { DeliveryBadge, DeliveryLog } from "./log.tsx";
import { NewWebhookDialog } from "./new-webhook.tsx";

type Webhook = Row<"listWebhooks">;

const POLL_MS = 2000;

queryClient.setQueryDefaults(["listWebhookDeliveries"], { staleTime: 0, refetchInterval: POLL_MS });
queryClient.setQueryDefaults(["listWebhooks"], {
  staleTime: 0,
  refetchInterval: ({ state }) =>
    (state.data as { pages: { total: number }[] } | undefined)?.pages[0]?.total ? POLL_MS : false,
});

function opensOnlyOnServer({ linksTo }: Webhook): boolean {
  return new URL(linksTo).hostname === "localhost";
}

export function WebhooksSection(): ReactNode {
  const t = useWords();
  const newButton = (
    <Button icon={Plus} onClick={() => openDialog(<NewWebhookDialog />)}>
      {t("webhooks.add")}
    </Button>
  );
  return (
    <Section title={t("webhooks.title")} description={t("webhooks.hint")} actions={newButton}>
      <Loaded query={useAll("listWebhooks", {})}>
        {(webhooks) =>
          webhooks.length > 0 && (
            <>
              <ul className="card mt-4 divide-y">
                {webhooks.map((webhook) => (
                  <WebhookItem key={webhook.uuid} webhook={webhook} />
                ))}
              </ul>
              {webhooks.some(opensOnlyOnServer) && <Notice className="mt-2">{t("webhooks.localLinks")}</Notice>}
            </>
          )
        }
      </Loaded>
    </Section>
  );
}

function WebhookItem({
  webhook: { uuid: webhookUuid, url, format, events, lastDelivery },
}: {
  webhook: Webhook;
}): ReactNode {
  const t = useWords();
  const { t: inbox } = useTranslation("inbox");
  const [isOpen, setOpen] = useState(false);
  const test = useWrite("testWebhook", { onDone: () => setOpen(true) });
  const name = t(`webhooks.formats.${format}.name`);

  function remove(): void {
    confirm({
      danger: true,
      title: t("webhooks.deleteTitle"),
      description: t("webhooks.deleteHint", { url }),
      action: t("webhooks.delete"),
      onSubmit: () => write("deleteWebhook", { webhookUuid }),
    });
  }

  return (
    <li aria-label={`${name} ${url}`}>
      <div className="flex items-center gap-1 pr-2">
        <UnfoldButton isOpen={isOpen} onChange={setOpen}>
          <span className="min-w-0 flex-1">
            <span className="flex flex-wrap items-center gap-x-2">
              <span className="font-medium">{name}</span>
              {lastDelivery && <DeliveryBadge delivery={lastDelivery} />}
            </span>
            <code className="block truncate text-muted text-xs">{url}</code>
          </span>
        </UnfoldButton>
        <Button
          variant="ghost"
          size="sm"
          icon={Send}
          pending={test.isPending}
          onClick={() => test.mutate({ webhookUuid })}
        >
          {t("webhooks.test")}
        </Button>
        <IconButton icon={Trash2} label={t("webhooks.delete")} onClick={remove} />
      </div>
      {isOpen && (
        <div className="flex flex-col gap-2 px-3 pb-3 sm:pl-9.5">
          <p className="text-muted text-xs">
            {events
              ? t("webhooks.sendsSome", { kinds: events.map((kind) => inbox(`kind.${kind}`)).join(" · ") })
              : t("webhooks.sendsAll")}
          </p>
          <DeliveryLog webhookUuid={webhookUuid} />
        </div>
      )}
    </li>
  );
}
