import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { queryClient } from "../api/cache.ts";
import { call } from "../api/client.ts";
import { readKey } from "../api/hooks.ts";
import type { TurnOutput } from "./types.ts";

function keyOf(turnUuid: string): unknown[] {
  return readKey("getTurnOutput", { turnUuid }, "gathered");
}

function held(turnUuid: string): TurnOutput["entries"] {
  return queryClient.getQueryData<TurnOutput>(keyOf(turnUuid))?.entries ?? [];
}

/** Adds what has come since the last read. One who is far behind starts again from the end. */
async function readOn(turnUuid: string): Promise<TurnOutput> {
  const after = held(turnUuid).at(-1)?.position;
  if (after !== undefined) {
    const read = await call("getTurnOutput", { turnUuid, after, limit: 500 });
    const isCaughtUp = (read.entries.at(-1)?.position ?? after) === read.last;
    if (isCaughtUp) return { ...read, entries: [...held(turnUuid), ...read.entries] };
  }
  return call("getTurnOutput", { turnUuid });
}

export async function readEarlier(turnUuid: string): Promise<void> {
  const before = held(turnUuid)[0]?.position;
  const { entries, first } = await call("getTurnOutput", { turnUuid, before });
  queryClient.setQueryData<TurnOutput>(keyOf(turnUuid), (now) =>
    now && now.entries[0]?.position === before ? { ...now, first, entries: [...entries, ...now.entries] } : now,
  );
}

/** The end of a turn's output, which grows as the turn runs. */
export function useOutput(turnUuid: string): UseQueryResult<TurnOutput> {
  return useQuery({
    queryKey: keyOf(turnUuid),
    queryFn: () => readOn(turnUuid),
    // A hidden tab hears of no output.
    refetchOnWindowFocus: "always",
  });
}
