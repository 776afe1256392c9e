import {
  keepPreviousData,
  queryOptions,
  skipToken,
  type UseInfiniteQueryResult,
  type UseMutationResult,
  type UseQueryResult,
  useInfiniteQuery,
  useMutation,
  useQuery,
  useSuspenseQuery,
} from "@tanstack/react-query";
import type { Page } from "../../../src/contract/api.ts";
import type { ReadName } from "../live/rules.ts";
import { errorText } from "../ui/error-text.ts";
import { toast } from "../ui/toast.tsx";
import { refresh } from "./cache.ts";
import { call } from "./client.ts";
import type { Input, ListName, OperationName, Result, Row } from "./types.ts";

interface ReadOptions {
  /** Shows the last input's data while the next loads. */
  keepPrevious?: boolean;
}

/** Only a read with a rule has a key. `form` keeps apart the entries that hold one read in different shapes. */
export function readKey<Name extends ReadName>(name: Name, input: Input<Name> | null, form?: string): unknown[] {
  return [name, input, form];
}

export function readOptions<Name extends ReadName>(name: Name, input: Input<Name>) {
  return queryOptions({ queryKey: readKey(name, input), queryFn: (): Promise<Result<Name>> => call(name, input) });
}

/** A read that stays current. With null for its input, it waits. */
export function useRead<Name extends ReadName>(
  name: Name,
  input: Input<Name> | null,
  { keepPrevious }: ReadOptions = {},
): UseQueryResult<Result<Name>> {
  return useQuery<Result<Name>>({
    queryKey: readKey(name, input),
    queryFn: input ? () => call(name, input) : skipToken,
    placeholderData: keepPrevious ? (keepPreviousData as never) : undefined,
  });
}

export interface Rows<Item> {
  rows: Item[];
  total: number;
}

function pageCall<Name extends ListName>(name: Name, input: object, page: number): Promise<Page<Row<Name>>> {
  return call(name, { ...input, page } as Input<Name>) as Promise<Page<Row<Name>>>;
}

function nextPage({ page, pageSize, total }: Page<unknown>): number | undefined {
  return page * pageSize < total ? page + 1 : undefined;
}

type InboxItem = Row<"getInbox">;

export function isAboutShipping({ kind }: Pick<InboxItem, "kind">): boolean {
  return kind === "ready_to_ship" || kind === "fix_pull_request";
}

/** Names an item in the Inbox's address. One entity can have an item of its own, one for its branch and one for each agent. */
export function inboxKey(item: Pick<InboxItem, "kind" | "entityUuid"> & Partial<InboxItem>): string {
  const { kind, entityUuid, conversationUuid } = item;
  return conversationUuid || isAboutShipping(item) ? `${kind}.${conversationUuid ?? entityUuid}` : entityUuid;
}

/** A row that was added between two requests pushes another onto both pages; it is kept once. */
function joinPages<Item>({ pages }: { pages: Page<Item>[] }): Rows<Item> {
  const rows = pages.flatMap((page) => page.rows);
  const byIdentity = new Map(
    rows.map((row) => {
      const { uuid, version } = row as { uuid?: string; version?: number };
      return [uuid ?? ("entityUuid" in Object(row) ? inboxKey(row as InboxItem) : (version ?? row)), row];
    }),
  );
  return { total: 0, ...pages.at(-1), rows: [...byIdentity.values()] };
}

type Joined<Name extends ListName> = Rows<Row<Name>> & Omit<Result<Name>, keyof Page<unknown>>;

/** A list that grows a page at a time, through `<LoadMore>`. What it says besides its rows is from the last page. */
export function usePages<Name extends ListName & ReadName>(
  name: Name,
  input: Input<Name> | null,
  { keepPrevious }: ReadOptions = {},
): UseInfiniteQueryResult<Joined<Name>> {
  return useInfiniteQuery({
    queryKey: readKey(name, input, "pages"),
    queryFn: input ? ({ pageParam }) => pageCall(name, input, pageParam) : skipToken,
    initialPageParam: 1,
    getNextPageParam: nextPage,
    select: joinPages as (read: { pages: Page<Row<Name>>[] }) => Joined<Name>,
    placeholderData: keepPrevious ? keepPreviousData : undefined,
  });
}

function allRows<Item>(read: { pages: Page<Item>[] }): Item[] {
  return joinPages(read).rows;
}

/** Every row of a list that stays short, such as the projects. */
export function useAll<Name extends ListName & ReadName>(
  name: Name,
  input: Input<Name> | null,
): UseQueryResult<Row<Name>[]> {
  async function readAll(): Promise<{ pages: Page<Row<Name>>[] }> {
    const pages: Page<Row<Name>>[] = [];
    for (let next: number | undefined = 1; next; ) {
      const page: Page<Row<Name>> = await pageCall(name, { ...input, pageSize: 100 }, next);
      pages.push(page);
      next = nextPage(page);
    }
    return { pages };
  }
  return useQuery({
    queryKey: readKey(name, input, "all"),
    queryFn: input ? readAll : skipToken,
    select: allRows<Row<Name>>,
  });
}

/**
 * Runs a write, and resolves once the screen shows its effect. `onDone` runs before that refetch:
 * the place to leave the page of a deleted record. A refusal refetches too, since it often means a stale page.
 */
export async function write<Name extends OperationName>(
  name: Name,
  input: Input<Name>,
  onDone?: (result: Result<Name>) => unknown,
): Promise<Result<Name>> {
  const result = await call(name, input).catch((error: unknown) => {
    refresh();
    throw error;
  });
  await onDone?.(result);
  await refresh();
  return result;
}

export function showError(error: Error): void {
  toast.error(errorText(error));
}

interface WriteOptions<Name extends OperationName> {
  onDone?(result: Result<Name>, input: Input<Name>): unknown;
  /** In place of the toast with the server's reason. */
  onError?(error: Error, input: Input<Name>): void;
}

/** `write` for a control outside a form: it has a pending state, and shows a refusal as a toast. */
export function useWrite<Name extends OperationName>(
  name: Name,
  { onDone, onError = showError }: WriteOptions<Name> = {},
): UseMutationResult<Result<Name>, Error, Input<Name>> {
  return useMutation<Result<Name>, Error, Input<Name>>({
    mutationFn: (input) => write(name, input, (result) => onDone?.(result, input)),
    onError,
  });
}

export function useMe(): Result<"getMe"> {
  return useSuspenseQuery(readOptions("getMe", {})).data;
}
