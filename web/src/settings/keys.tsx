import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { write } from "../api/hooks.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { confirm, openDialog } from "../ui/prompts.tsx";
import { Time } from "../ui/time.tsx";
import type { Agent } from "./grants.ts";
import { NewKeyDialog } from "./new-key.tsx";
import { Part } from "./part.tsx";
import { useWords } from "./words.ts";

export function Keys({ agent, disabledReason }: { agent: Agent; disabledReason: string | false }): ReactNode {
  const t = useWords();
  const newButton = (
    <Button
      variant="ghost"
      size="sm"
      icon={Plus}
      disabledReason={disabledReason}
      onClick={() => openDialog(<NewKeyDialog agent={agent} />)}
    >
      {t("keys.new")}
    </Button>
  );
  return (
    <Part title={t("keys.title")} action={newButton}>
      {agent.keys.length === 0 && <p className="text-muted">{t("keys.empty")}</p>}
      <ul aria-label={t("keys.title")}>
        {agent.keys.map((key) => (
          <KeyItem key={key.uuid} {...key} />
        ))}
      </ul>
    </Part>
  );
}

function KeyItem({ uuid, name, prefix, lastUsedAt, expiresAt, revokedAt }: Agent["keys"][number]): ReactNode {
  const t = useWords();
  const key = name ?? `${prefix}…`;
  const isExpired = expiresAt !== null && Date.parse(expiresAt) <= Date.now();

  function revoke(): void {
    confirm({
      danger: true,
      title: t("keys.revokeTitle", { key }),
      description: t("keys.revokeHint"),
      action: t("keys.revoke"),
      onSubmit: () => write("revokeApiKey", { keyUuid: uuid }),
    });
  }

  return (
    <li className="flex min-h-8 items-center gap-2">
      <div className="flex min-w-0 flex-1 flex-wrap items-baseline gap-x-3 py-1 text-muted text-xs">
        <code className="text-fg">{prefix}…</code>
        {name && <span className="truncate text-fg text-sm">{name}</span>}
        <span>
          {t(lastUsedAt ? "keys.used" : "keys.neverUsed")} {lastUsedAt && <Time value={lastUsedAt} />}
        </span>
        {expiresAt && !isExpired && !revokedAt && (
          <span>
            {t("keys.expiry")} <Time value={expiresAt} />
          </span>
        )}
      </div>
      {revokedAt || isExpired ? (
        <Badge>{t(revokedAt ? "keys.revoked" : "keys.expired")}</Badge>
      ) : (
        <Button variant="ghost" size="sm" aria-label={t("keys.revokeLabel", { key })} onClick={revoke}>
          {t("keys.revoke")}
        </Button>
      )}
    </li>
  );
}
