import { expect } from "vitest";
import { test } from "../../test/support/world.ts";

test("a save reindexes a document only from the first chunk that changed", async ({ world }) => {
  const { api } = world.lead;
  const opening = "filler ".repeat(1500);
  const fields = { title: "Design", content: `${opening}walrus` };
  const { uuid: documentUuid } = await api.createDocument({ projectUuid: world.projectUuid, type: "prd", ...fields });
  const entries = world.db.selectFrom("search_entries").select("seq").where("targetUuid", "=", documentUuid);
  const stored = () => entries.orderBy("seq").execute();
  const hits = (...words) => Promise.all(words.map(async (q) => (await api.search({ q })).results.length));
  const before = await stored();

  await api.updateDocument({ documentUuid, ...fields });
  expect(await stored()).toEqual(before);
  await api.updateDocument({ documentUuid, content: `${opening}otter ${opening}heron` });
  expect((await stored()).slice(0, 3)).toEqual(before.slice(0, 3));
  expect(await hits("walrus", "otter", "heron")).toEqual([0, 1, 1]);
  await api.updateDocument({ documentUuid, content: "walrus" });
  expect(await hits("walrus", "filler", "heron", "design")).toEqual([1, 0, 0, 1]);
});
