import { Link2Off, Mail } from "lucide-react";
import type { ReactNode } from "react";
import type { Row } from "../api/types.ts";
import { Avatar } from "../ui/avatar.tsx";
import { Badge } from "../ui/badge.tsx";
import { IconButton } from "../ui/button.tsx";
import { Menu } from "../ui/menu.tsx";
import { confirm } from "../ui/prompts.tsx";
import { cn } from "../ui/style.ts";
import { Time } from "../ui/time.tsx";
import { useWords } from "./words.ts";

/** A company's people, as both its own admin and the super admin see them. */

export type Member = Row<"listMembers">;

const ROW = "flex min-h-13 items-center gap-2.5 py-2 pr-2 pl-3";

/** `children` are the items of its menu. */
export function MemberRow({ member, children }: { member: Member; children: ReactNode }): ReactNode {
  const t = useWords();
  const { name, email, agentCount, disabledAt } = member;
  return (
    <li aria-label={email} className={ROW}>
      <Avatar actor={{ type: "user", name }} className={cn("size-7", disabledAt && "grayscale")} />
      <div className="min-w-0 flex-1">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-0.5">
          <span className={cn("truncate font-medium", disabledAt && "text-muted")}>{name}</span>
          {member.isAdmin && <Badge tone="accent">{t("members.admin")}</Badge>}
          {member.hasSso && <Badge>{t("members.sso")}</Badge>}
          {disabledAt && <Badge tone="red">{t("members.disabled")}</Badge>}
        </div>
        <p className="truncate text-muted text-xs">{email}</p>
      </div>
      {agentCount > 0 && (
        <span className="shrink-0 px-1 text-muted text-xs max-sm:hidden">
          {t("members.agents", { count: agentCount })}
        </span>
      )}
      {children && <Menu label={t("members.actions", { name })}>{children}</Menu>}
    </li>
  );
}

interface InvitationRowProps {
  invitation: Row<"listInvitations">;
  onRevoke(): Promise<unknown>;
}

export function InvitationRow({ invitation, onRevoke }: InvitationRowProps): ReactNode {
  const t = useWords();
  const { email, isAdmin, isReset, expiresAt } = invitation;
  const title = t("link.revoke", { email });
  return (
    <li className={ROW}>
      <span className="grid size-7 shrink-0 place-items-center rounded-full border border-line-strong border-dashed text-muted">
        <Mail className="size-3.5" />
      </span>
      <div className="min-w-0 flex-1">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-0.5">
          <span className="truncate font-medium">{email}</span>
          <Badge tone="amber">{t(isReset ? "link.reset" : isAdmin ? "link.invitedAsAdmin" : "link.invited")}</Badge>
        </div>
        <p className="text-muted text-xs">
          {t("link.expires")} <Time value={expiresAt} />
        </p>
      </div>
      <IconButton
        icon={Link2Off}
        label={title}
        onClick={() =>
          confirm({
            danger: true,
            title,
            description: t("link.revokeHint"),
            action: t("link.revokeAction"),
            onSubmit: onRevoke,
          })
        }
      />
    </li>
  );
}
