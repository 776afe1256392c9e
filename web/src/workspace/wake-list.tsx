import type { ReactNode } from "react";
import type { Wake } from "../../../src/contract/host-protocol.ts";
import { Avatar } from "../ui/avatar.tsx";
import { useWords } from "./words.ts";

/** Who woke an agent, and in which words. */
export function WakeList({ wakes }: { wakes: Wake[] }): ReactNode {
  const t = useWords();
  return (
    <ul className="flex flex-col gap-2 empty:hidden">
      {wakes.map(({ action, actor, title, message }, index) => (
        <li key={index} className="flex gap-2">
          <Avatar actor={actor} />
          <div className="min-w-0 flex-1">
            <p className="text-muted">
              {action === "resumed" && actor.type === "agent"
                ? t("wake.rerun")
                : t(`wake.${action}`, { name: actor.name, title })}
            </p>
            {message && (
              <blockquote className="mt-1 w-fit max-w-full whitespace-pre-wrap rounded-lg rounded-tl-none bg-accent-soft px-2.5 py-1.5">
                {message}
              </blockquote>
            )}
          </div>
        </li>
      ))}
    </ul>
  );
}
