import { notFound, type ParsedLocation, redirect } from "@tanstack/react-router";
import { KEYED_TYPES, parseKeyOrPrefix, parsePrefix, parseRecordKey } from "../../../src/contract/keys.ts";
import { call, hasCode } from "../api/client.ts";
import type { Result } from "../api/types.ts";
import { entityPath } from "../shared/links.tsx";

/** An address may name a record by its key, and a project by its prefix. It is replaced before a screen sees it. */

type Named = Result<"resolveKey">;

/** Asks each time, since the record may have moved. */
function resolve(key: string): Promise<Named> {
  return call("resolveKey", { key }).catch((error: unknown) => {
    throw hasCode(error, "NOT_FOUND") ? notFound() : error;
  });
}

function pathOf({ type, uuid, projectUuid }: Named): string {
  return type === "project" ? `/projects/${uuid}` : entityPath(type, uuid, projectUuid);
}

function urlOf({ href }: ParsedLocation): URL {
  return new URL(href, location.origin);
}

function replaceAddress(pathname: string, { search, hash }: URL): never {
  throw redirect({ href: pathname + search + hash, replace: true });
}

/** For /SHOP-42. */
export async function followShortAddress(key: string, address: ParsedLocation): Promise<void> {
  if (!parseRecordKey(key)) throw notFound();
  replaceAddress(pathOf(await resolve(key)), urlOf(address));
}

/** For /inbox/SHOP-42, and /inbox/ready_to_ship.SHOP-7. */
export async function followKeyInInbox(itemKey: string, address: ParsedLocation): Promise<void> {
  const start = itemKey.indexOf(".") + 1;
  const name = itemKey.slice(start);
  if (!parseKeyOrPrefix(name)) return;
  replaceAddress(`/inbox/${itemKey.slice(0, start)}${(await resolve(name)).uuid}`, urlOf(address));
}

/** For all under /projects/SHOP. A key says which project and page it is on now, whatever the address says. */
export async function followKeysInProject(address: ParsedLocation): Promise<void> {
  const url = urlOf(address);
  const [, , project = "", ...rest] = url.pathname.split("/");
  const record = parseRecordKey(rest[1] ?? "");
  const inQuery = KEYED_TYPES.filter((type) => parseRecordKey(url.searchParams.get(type) ?? ""));
  if (!record && inQuery.length === 0 && !parsePrefix(project)) return;

  let projectUuid: string | undefined;
  for (const type of inQuery) {
    const named = await resolve(String(url.searchParams.get(type)));
    url.searchParams.set(type, named.uuid);
    // A new proposal is written in its idea's project, but a task opens beside any idea.
    if (type === "idea") projectUuid = named.projectUuid;
  }
  if (record) replaceAddress(pathOf(await resolve(record)), url);
  projectUuid ??= parsePrefix(project) ? (await resolve(project)).uuid : project;
  replaceAddress(["/projects", projectUuid, ...rest].join("/"), url);
}
