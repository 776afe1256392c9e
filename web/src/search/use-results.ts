import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { parseRecordKey } from "../../../src/contract/keys.ts";
import type { SearchType } from "../../../src/contract/vocabulary.ts";
import { readOptions } from "../api/hooks.ts";
import type { Input, Result } from "../api/types.ts";
import type { Scope } from "./use-scope.ts";

const PAUSE_MS = 150;

export type Tab = SearchType | "all";
export type Found = Result<"search">["results"][number];

interface Results {
  /** The text that `found` was searched for. */
  query: string;
  found: Found[];
  /** The task or idea whose key the text is, if the scope or the tab has kept it out of `found`. */
  elsewhere: Found | undefined;
  counts: Partial<Record<Tab, number>>;
  error: Error | null;
  /** False while `found` answers an earlier text, tab or scope. */
  isCurrent: boolean;
}

/** A reply is kept under its own input, so a late one cannot replace a newer. None outlives its use. */
function useSearch(input: Input<"search">): UseQueryResult<Result<"search">> {
  return useQuery({
    ...readOptions("search", input),
    enabled: input.q !== "",
    gcTime: 0,
    placeholderData: input.q ? keepPreviousData : undefined,
  });
}

/** What a key names, in whichever project. */
function useNamed(text: string): { named: Found | undefined; isLoading: boolean } {
  const key = parseRecordKey(text) ?? "";
  const resolved = useQuery({ ...readOptions("resolveKey", { key }), enabled: key !== "", gcTime: 0 });
  const uuid = resolved.data?.uuid ?? "";
  const { data, isLoading, isPlaceholderData } = useSearch({ q: uuid, scope: "global" });
  return {
    named: data?.results.find((result) => result.uuid === uuid),
    isLoading: resolved.isLoading || isLoading || isPlaceholderData,
  };
}

function countsByTab({ counts }: Result<"search">): Record<Tab, number> {
  return {
    all: Object.values(counts).reduce((sum, count) => sum + count),
    task: counts.tasks,
    idea: counts.ideas,
    proposal: counts.proposals,
    document: counts.documents,
    project: counts.projects,
    project_group: counts.projectGroups,
  };
}

/** Searches once typing pauses, and never for an IME's unfinished spelling. */
export function useResults(text: string, isComposing: boolean, tab: Tab, { scope, scopeUuid }: Scope): Results {
  const [query, setQuery] = useState("");
  useEffect(() => {
    if (isComposing) return;
    const timer = setTimeout(() => setQuery(text), text ? PAUSE_MS : 0);
    return () => clearTimeout(timer);
  }, [text, isComposing]);

  const input = { q: query, scope, scopeUuid };
  const everything = useSearch(input);
  const { data, error, isPending, isPlaceholderData } = useSearch(tab === "all" ? input : { ...input, types: [tab] });
  const found = data?.results.filter(({ entityType }) => tab === "all" || entityType === tab) ?? [];
  const { named, isLoading } = useNamed(query);
  return {
    query,
    found,
    elsewhere: found.some(({ uuid }) => uuid === named?.uuid) ? undefined : named,
    counts: everything.data ? countsByTab(everything.data) : {},
    error,
    isCurrent: query === text && (query === "" || !(isPending || isPlaceholderData || isLoading)),
  };
}
