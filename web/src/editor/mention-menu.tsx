import { AtSign } from "lucide-react";
import type { ReactNode, RefObject } from "react";
import { useRead } from "../api/hooks.ts";
import type { Actor } from "../api/types.ts";
import { ActorName } from "../ui/avatar.tsx";
import { Button } from "../ui/button.tsx";
import { Menu, MenuItem } from "../ui/menu.tsx";
import { Loaded } from "../ui/states.tsx";
import { mentionOf } from "./mention-markup.ts";
import type { Entity } from "./picker.tsx";
import { useWords } from "./words.ts";

const MOST_CHOICES = 50;

interface MentionMenuProps {
  entity: Entity;
  field: RefObject<HTMLTextAreaElement | null>;
}

/** Writes a mention at the caret of a plain text area, which has no picker. */
export function MentionMenu(props: MentionMenuProps): ReactNode {
  const t = useWords();
  const trigger = (
    <Button variant="ghost" icon={AtSign}>
      <span className="max-sm:sr-only">{t("mention")}</span>
    </Button>
  );
  return (
    <Menu trigger={trigger}>
      <Choices {...props} />
    </Menu>
  );
}

function Choices({ entity, field }: MentionMenuProps): ReactNode {
  function insert(actor: Actor): void {
    field.current?.focus();
    // Of the ways to insert text, only this one can be undone.
    document.execCommand("insertText", false, `${mentionOf(actor)} `);
  }

  return (
    <Loaded query={useRead("listMentionables", { limit: MOST_CHOICES, ...entity })}>
      {({ rows }) =>
        rows.map((actor) => (
          <MenuItem key={actor.uuid} onSelect={() => insert(actor)}>
            <ActorName actor={actor} />
          </MenuItem>
        ))
      }
    </Loaded>
  );
}
