import { z } from "zod";
import { parsePrefix, parseRecordKey } from "../../contract/keys.ts";
import { requirePermission } from "../../core/caller.ts";
import { found } from "../../core/errors.ts";
import { label } from "../../core/fields.ts";
import { operation } from "../../core/operation.ts";
import { findNamed } from "../../core/record-keys.ts";

export const resolveKey = operation({
  route: "GET /resolve/:key",
  description:
    "The task or idea that a key names, or the project that a prefix names, with the key or prefix that it has now. Takes read on that kind of record.",
  permission: null,
  effect: "read",
  input: z.object({ key: label }),
  async run({ db, caller }, input) {
    const prefix = parsePrefix(input.key);
    const name = prefix ?? parseRecordKey(input.key) ?? "";
    const record = found((await findNamed(db, [name])).get(name), prefix ? "Project" : "Task");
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
  async run({ db }) {
    const prefixes = db.selectFrom("project_prefixes").select(["prefix", "projectUuid"]).orderBy("prefix");
    return { prefixes: await prefixes.execute() };
  },
});
