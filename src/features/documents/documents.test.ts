import { expect } from "vitest";
import { test } from "../../../test/support/world.ts";

test("every save is a version that is kept, and a stale one is refused", async ({ world }) => {
  const [pm, admin] = [await world.agent("pm"), await world.agent("admin")];
  const content = "\uFEFF# Title\r\n\r\n\ttext  \n";
  const made = await pm.call("chorus_pm_create_document", {
    projectUuid: world.projectUuid,
    type: "adr",
    title: "One",
    content,
  });
  const documentUuid = made.uuid;
  const save = (fields: object) => admin.call("chorus_pm_update_document", { documentUuid, ...fields });
  const read = (version?: number) => pm.call("chorus_get_document", { documentUuid, version });

  expect(made).toEqual({ uuid: documentUuid, title: "One", type: "adr" });
  expect(await save({ title: "Two" })).toEqual({ uuid: documentUuid, version: 2 });
  await expect(save({ content: "Lost", expectedVersion: 1 })).rejects.toThrow("version 2");
  await save({ content: "", expectedVersion: 2 });

  expect([await read(1), await read(2), await read()]).toMatchObject([
    { version: 1, title: "One", content },
    { version: 2, title: "Two", content },
    {
      version: 3,
      title: "Two",
      content: "",
      proposalUuid: null,
      project: { name: "Project" },
      createdBy: { uuid: pm.uuid },
    },
  ]);
  await expect(read(4)).rejects.toThrow("from 1 to 3");
  const { rows } = await pm.api.listDocumentVersions({ documentUuid });
  expect(rows.map(({ createdBy }) => createdBy.uuid)).toEqual([admin.uuid, admin.uuid, pm.uuid]);

  expect(await admin.text("chorus_admin_delete_document", { documentUuid })).toContain(`${documentUuid} deleted`);
  await expect(read(1)).rejects.toThrow("Document not found");
});

test("documents are listed without content, last updated first, and by type", async ({ world }) => {
  const pm = await world.agent("pm");
  const { projectUuid } = world;
  const { proposalUuid } = await world.draftProposal(pm);
  const create = (fields: object) =>
    pm.call("chorus_pm_create_document", { projectUuid, title: "Document", ...fields });
  const list = async (type?: string) => (await pm.call("chorus_get_documents", { projectUuid, type })).documents;
  const [older, newer] = [await create({ type: "prd", proposalUuid }), await create({ type: "guide" })];
  await pm.api.updateDocument({ documentUuid: older.uuid, content: "Text" });

  expect(await list()).toMatchObject([{ ...older, projectUuid, proposalUuid }, newer]);
  expect((await pm.api.listDocuments({ projectUuid, proposalUuid })).rows).toMatchObject([older]);
  expect(await list("guide")).toMatchObject([newer]);
  expect((await list())[0]).not.toHaveProperty("content");
  await expect(create({ type: "report" })).rejects.toThrow("type must be one of");
  const { uuid: elsewhere } = await pm.api.createProject({ name: "Elsewhere" });
  await expect(create({ type: "prd", proposalUuid, projectUuid: elsewhere })).rejects.toThrow("another project");
});
