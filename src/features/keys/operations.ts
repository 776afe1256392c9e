import { z } from "zod";
import { type Prefixes, parseKeyOrPrefix, parsePrefix } from "../../contract/keys.ts";
import { requirePermission } from "../../core/caller.ts";
import { label } from "../../core/fields.ts";
import { operation } from "../../core/operation.ts";
import { findNamed, nameNotFound } from "../../core/record-keys.ts";

export const resolveKey = operation({
  route: "GET /resolve/:key",
  description:
    "The task or idea that a key names, or the project that a prefix names, with the key or prefix that it has now. Takes read on that kind of record.",
  permission: null,
  effect: "read",
  input: z.object({ key: label }),
  async run({ db, caller }, input) {
    const name = parseKeyOrPrefix(input.key) ?? input.key;
    const record = (await findNamed(db, [name])).get(name);
    if (!record) throw nameNotFound(parsePrefix(name) ? "project" : "task", name);
    requirePermission(caller, `${record.type}:read`);
    return record;
  },
});

export const listPrefixes = operation({
  route: "GET /prefixes",
  description: "Every prefix that a project has or had. projectUuid is null if that project has been deleted.",
  permission: "project:read",
  effect: "read",
  input: z.object({}),
  async run({ db }): Promise<Prefixes> {
    const prefixes = db.selectFrom("project_prefixes").select(["prefix", "projectUuid"]).orderBy("prefix");
    return { prefixes: await prefixes.execute() };
  },
});
