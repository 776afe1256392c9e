import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { gunzipSync } from "node:zlib";
import { sql } from "kysely";
import { extract } from "tar";
import { expect, inject, test } from "vitest";
import { openDatabase } from "../../src/db/database.ts";
import { agentClient, sendTo, signIn } from "../support/clients.ts";
import { silentLog } from "../support/database.ts";
import { hostOf } from "../support/hosts.ts";
import { createDatabase } from "../support/postgres.ts";
import { postgresBin } from "../support/programs.ts";
import { scratchDir } from "../support/scratch.ts";
import { BUILT_IN, runChorus } from "../support/server-process.ts";
import { started } from "./helpers.ts";

const fixture = (name: string) => resolve("test/fixtures/first-release", name);
const { agent, reads, projectUuid, revoked, failedUuid } = JSON.parse(readFileSync(fixture("facts.json"), "utf8"));

/** A project's policy has since gained a key. */
const asReleased = (column: string) => (column === "policy" ? sql`(policy - 'autoBuild')` : sql.id(column));

/** The search index has since gained the criteria. */
const releasedRows = (table: string) => (table === "search_entries" ? sql`where part <> 'criteria'` : sql``);

/** The release wrote its backup from that data directory, so it lists every value of both. */
async function expectEveryStoredValue(location) {
  const lines = String(gunzipSync(readFileSync(fixture("backup.jsonl.gz")))).trim();
  const [manifest, ...stored] = lines.split("\n").map((line) => JSON.parse(line));
  const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();
  const database = await openDatabase(location, silentLog);
  try {
    await database.db.transaction().execute(async (tx) => {
      await sql`set local timezone = 'UTC'`.execute(tx);
      for (const { name, columns, rows: count } of manifest.tables) {
        const values = sql.join(columns.map((column) => sql`${asReleased(column)}::text`));
        const { rows } = await sql`select array[${values}] as row from ${sql.id(name)} ${releasedRows(name)}`.execute(
          tx,
        );
        expect(sorted(rows.map(({ row }) => row)), name).toEqual(sorted(stored.splice(0, count)));
      }
    });
  } finally {
    await database.close();
  }
  expect(stored).toEqual([]);
}

/** It has keys and the built-in password, so that password is locked until the server is given another. */
async function expectToWork(env) {
  const locked = await started({ env: { ...env, ...BUILT_IN } });
  await expect(signIn(locked.url, { password: "chorus" })).rejects.toMatchObject({ code: "PASSWORD_LOCKED" });
  expect(await agentClient(sendTo(locked.url), agent).api.getMe()).toMatchObject({ uuid: agent.uuid });
  await locked.stop();

  const { url } = await started({ env });
  const [{ api: lead, cookie }, builder] = [await signIn(url), agentClient(sendTo(url), agent).api];
  for (const [path, data] of Object.entries(reads))
    expect(await (await fetch(url + path, { headers: { cookie } })).json(), path).toMatchObject({ data });
  const [verdict] = (await lead.listComments({ targetType: "task", targetUuid: failedUuid })).rows.filter(
    ({ verdict }) => verdict,
  );
  expect((await lead.search({ q: "reversed" })).results).toMatchObject([{ commentUuid: verdict.uuid }]);
  expect((await builder.listNotifications()).notifications).toContainEqual(
    expect.objectContaining({ commentUuid: verdict.uuid }),
  );
  expect((await lead.search({ q: "rank works" })).results).toMatchObject([
    { uuid: failedUuid, snippetFrom: "criteria" },
  ]);
  expect((await lead.getProject({ projectUuid })).policy).toMatchObject({ verifier: "any", autoBuild: false });
  await expect(builder.reviewTask({ taskUuid: failedUuid, verdict: "pass", notes: "." })).rejects.toMatchObject({
    code: "VERDICT_FAILED",
  });

  const lastPlace = { client: "codex", machine: "build-1", directory: "/srv/shop" };
  const host = await hostOf(agentClient(sendTo(url), agent), lastPlace);
  expect(await host.drain()).toMatchObject([{ wakes: [{ action: "task_verified" }, { message: "Now the screen." }] }]);

  const { proposalUuid, taskUuid, documentUuid } = revoked;
  await builder.submitProposal({ proposalUuid });
  expect(await lead.approveProposal({ proposalUuid })).toMatchObject({
    materializedTasks: [{ taskUuid }, {}],
    materializedDocuments: [{ documentUuid }],
  });
  expect(await lead.getTask({ taskUuid })).toMatchObject({ status: "done", selfVerified: true });
}

test("a data directory that the first release wrote opens whole, and its work goes on", async () => {
  const dataDir = scratchDir("data");
  await extract({ file: fixture("data-dir.tar.gz"), cwd: dataDir, preserveOwner: false });

  await expectEveryStoredValue({ dataDir });
  await expectToWork({ CHORUS_DATA_DIR: dataDir });
});

test.skipIf(!postgresBin)("so does a backup that it wrote, restored to a PostgreSQL server", async () => {
  const env = { DATABASE_URL: await createDatabase(inject("postgresUrl")) };
  expect(await runChorus({ args: ["restore", fixture("backup.jsonl.gz")], env })).toMatchObject({ code: 0 });

  await expectEveryStoredValue({ url: env.DATABASE_URL });
  await expectToWork(env);
});
