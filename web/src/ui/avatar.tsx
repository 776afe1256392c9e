import { Bot } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Actor } from "../api/types.ts";
import { cn, hueOf } from "./style.ts";

interface AvatarProps {
  actor: Pick<Actor, "type" | "name">;
  className?: string;
}

const graphemes = new Intl.Segmenter();

export function initialOf(name: string): string {
  const [first] = graphemes.segment(name.trim());
  return first?.segment.toUpperCase() ?? "";
}

/** A person is round with an initial, an agent square with a robot. Decorative: the name goes beside it. */
export function Avatar({ actor: { type, name }, className }: AvatarProps): ReactNode {
  return (
    <span
      aria-hidden
      style={hueOf(name)}
      data-initial={type === "user" ? initialOf(name) : undefined}
      className={cn(
        "tinted inline-flex size-5 shrink-0 items-center justify-center font-semibold text-[10px] before:content-[attr(data-initial)]",
        type === "agent" ? "rounded-md" : "rounded-full",
        className,
      )}
    >
      {type === "agent" && <Bot className="size-[70%]" />}
    </span>
  );
}

export function ActorName({ actor, className }: AvatarProps): ReactNode {
  const { t } = useTranslation();
  return (
    <span
      title={`${actor.name} · ${t(actor.type)}`}
      className={cn("inline-flex min-w-0 items-center gap-1.5", className)}
    >
      <Avatar actor={actor} />
      <span className="truncate">{actor.name}</span>
    </span>
  );
}
