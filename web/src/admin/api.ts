import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { Method } from "../../../src/contract/api.ts";
import { refresh } from "../api/cache.ts";
import { hasCode, send } from "../api/client.ts";
import type { Answer, RouteName } from "../api/types.ts";

export type Company = Answer<"listCompanies">["rows"][number];

async function ask<Name extends RouteName>(method: Method, path: string, body?: object): Promise<Answer<Name>> {
  try {
    return (await send(method, `/admin${path}`, body)) as Answer<Name>;
  } catch (error) {
    if (hasCode(error, "UNAUTHORIZED")) location.replace("/login/admin");
    throw error;
  }
}

/** No event stream spans companies, so these are read again whenever they come into view. */
function useFresh<Data>(key: string, queryFn: () => Promise<Data>): UseQueryResult<Data> {
  return useQuery({ queryKey: ["admin", key], queryFn, staleTime: 0 });
}

export function pathOf(companyUuid: string): string {
  return `/companies/${encodeURIComponent(companyUuid)}`;
}

export function useOverview(): UseQueryResult<Answer<"getAdminOverview">> {
  return useFresh("overview", () => ask<"getAdminOverview">("GET", "/overview"));
}

export function useCompany(companyUuid: string): UseQueryResult<Answer<"getCompany">> {
  return useFresh(companyUuid, () => ask<"getCompany">("GET", pathOf(companyUuid)));
}

export function useCompanies(): UseQueryResult<Company[]> {
  return useFresh("companies", async () => {
    const companies: Company[] = [];
    for (let page = 1; ; page++) {
      const { rows, pageSize } = await ask<"listCompanies">("GET", `/companies?pageSize=100&page=${page}`);
      companies.push(...rows);
      if (rows.length < pageSize) return companies;
    }
  });
}

/** Resolves once the screen shows the effect. `onDone` runs before that: the place to leave a deleted company. */
export async function change<Name extends RouteName>(
  method: Method,
  path: string,
  body?: object,
  onDone?: (result: Answer<Name>) => unknown,
): Promise<Answer<Name>> {
  const result = await ask<Name>(method, path, body);
  await onDone?.(result);
  await refresh(({ queryKey }) => queryKey[0] === "admin");
  return result;
}
