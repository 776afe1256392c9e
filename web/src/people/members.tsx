import { KeyRound, UserCheck, UserPlus, UserX } from "lucide-react";
import type { ReactNode } from "react";
import { showError, useAll, useMe, useWrite, write } from "../api/hooks.ts";
import { writeAskingFirst } from "../stopping/ask-first.tsx";
import { Button } from "../ui/button.tsx";
import { MenuItem } from "../ui/menu.tsx";
import { Section } from "../ui/page.tsx";
import { confirm } from "../ui/prompts.tsx";
import { Loaded } from "../ui/states.tsx";
import { askWhomToInvite, showLink } from "./invite.tsx";
import { InvitationRow, type Member, MemberRow } from "./rows.tsx";
import { useWords } from "./words.ts";

export function MembersSection(): ReactNode {
  const t = useWords();
  const { isAdmin } = useMe();
  const members = useAll("listMembers", {});
  const invitations = useAll("listInvitations", isAdmin ? {} : null);

  const inviteButton = (
    <Button
      icon={UserPlus}
      disabledReason={!isAdmin && t("members.adminOnly")}
      onClick={() =>
        askWhomToInvite({
          title: t("invite.title"),
          description: t("invite.hint"),
          create: (email) => write("createInvitation", { email }),
        })
      }
    >
      {t("invite.action")}
    </Button>
  );
  return (
    <Section title={t("members.title")} description={t("members.hint")} actions={inviteButton}>
      <Loaded query={members}>
        {(rows) => (
          <ul className="card mt-4 divide-y">
            {rows.map((member) => (
              <MemberRow key={member.uuid} member={member}>
                {isAdmin && <MemberActions member={member} />}
              </MemberRow>
            ))}
            {invitations.data?.map((invitation) => (
              <InvitationRow
                key={invitation.uuid}
                invitation={invitation}
                onRevoke={() => write("revokeInvitation", { invitationUuid: invitation.uuid })}
              />
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

function MemberActions({ member: { uuid: userUuid, name, email, ...member } }: { member: Member }): ReactNode {
  const t = useWords();
  const isSelf = useMe().uuid === userUuid;
  const enable = useWrite("enableMember");

  function disable(): void {
    confirm({
      danger: true,
      title: t("disable.title", { name }),
      description: t("disable.hint"),
      action: t("disable.action"),
      onSubmit: () => writeAskingFirst("disableMember", { userUuid }),
    });
  }

  if (member.disabledAt) {
    return (
      <MenuItem icon={UserCheck} onSelect={() => enable.mutate({ userUuid })}>
        {t("members.enable")}
      </MenuItem>
    );
  }
  return (
    <>
      <MenuItem icon={KeyRound} onSelect={() => write("createInvitation", { email }).then(showLink, showError)}>
        {t("members.reset")}
      </MenuItem>
      <MenuItem
        icon={UserX}
        danger
        disabledReason={isSelf ? t("disable.self") : member.isDefault && t("disable.default")}
        onSelect={disable}
      >
        {t("disable.action")}
      </MenuItem>
    </>
  );
}
