import { existsSync } from "node:fs";
import { mkdtemp, rename, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { TEMPLATE_FILE } from "../src/db/embedded/template.ts";

/** Makes the empty cluster that a first start unpacks, unless the one for this version of PGlite exists. */
export async function ensureTemplate(): Promise<void> {
  if (existsSync(TEMPLATE_FILE)) return;
  console.error("Building the template of the embedded database");
  const [{ PGlite }, { create }] = await Promise.all([import("@electric-sql/pglite"), import("tar")]);

  const clusterDir = await mkdtemp(join(tmpdir(), "chorus-template-"));
  const pglite = await PGlite.create(clusterDir);
  // Two thirds of the files serve only CREATE DATABASE.
  await pglite.exec("update pg_database set datistemplate = false");
  await pglite.exec("drop database template0");
  await pglite.exec("drop database template1");
  await pglite.close();

  const draft = TEMPLATE_FILE.replace(/tgz$/, `${process.pid}.tgz`);
  await create({ file: draft, cwd: clusterDir, gzip: true, portable: true }, ["."]);
  await rename(draft, TEMPLATE_FILE);
  await rm(clusterDir, { recursive: true });
}
