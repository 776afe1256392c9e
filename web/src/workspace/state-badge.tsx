import type { ReactNode } from "react";
import { Badge, type Tone } from "../ui/badge.tsx";
import type { Conversation } from "./types.ts";
import { useWords } from "./words.ts";

const TONES: Record<Conversation["state"], Tone> = {
  running: "blue",
  stopping: "amber",
  paused: "amber",
  pending: "violet",
  idle: "gray",
};

export function StateBadge({ state, kind }: Pick<Conversation, "state" | "kind">): ReactNode {
  const t = useWords();
  const isJob = state === "running" && kind && kind !== "conversation";
  return <Badge tone={TONES[state]}>{t(isJob ? `job.${kind}` : `state.${state}`)}</Badge>;
}
