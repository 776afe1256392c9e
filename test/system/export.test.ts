import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { exportedText } from "../support/exports.ts";
import { test } from "../support/world.ts";
import { createHome, served, serving } from "./commands.ts";

test("export prints a project or writes it to a file, and a failure leaves that file as it was", async ({ world }) => {
  const { lead, projectUuid } = world;
  await world.task({ title: "=导出" });
  const { prefix } = await lead.api.getProject({ projectUuid });
  const { key } = await world.agent("developer");
  const home = createHome({ CHORUS_URL: (await served(world)).url, CHORUS_API_KEY: key });
  home.write("kept.json", "Yesterday's");
  const breaking = await serving((request) => {
    const { pathname } = new URL(request.url);
    return pathname.endsWith("/task") ? new Response("", { status: 502 }) : world.send(pathname, request);
  });
  const run = (...flags: string[]) => home.chorus(["export", "--project", prefix.toLowerCase(), ...flags]);

  const [json, csv, ...failed] = await Promise.all([
    run(),
    run("--output", "tasks.CSV"),
    run("--output", "kept.json", "--url", breaking),
    run("--output", "missing/file.json"),
    run("--format", "xml"),
    run("--project", "NOSUCH"),
  ]);
  expect(json).toEqual({ code: 0, stdout: await exportedText(lead.api, projectUuid, "json"), stderr: "" });
  expect(csv).toMatchObject({ code: 0, stdout: "" });
  expect(readFileSync(join(home.path, "tasks.CSV"), "utf8")).toBe(await exportedText(lead.api, projectUuid, "csv"));
  expect(failed).toEqual([
    { code: 2, stdout: "", stderr: expect.stringContaining("answered 502") },
    { code: 2, stdout: "", stderr: expect.stringContaining("There is no folder") },
    { code: 2, stdout: "", stderr: expect.stringContaining("json, csv") },
    { code: 1, stdout: "", stderr: expect.stringContaining("Project not found") },
  ]);
  expect(readFileSync(join(home.path, "kept.json"), "utf8")).toBe("Yesterday's");
  expect(readdirSync(home.path).sort()).toEqual(["kept.json", "tasks.CSV"]);
});

test("import takes the file that export wrote, even if it holds no task", async ({ world }) => {
  const { lead, projectUuid } = world;
  await world.idea();
  await lead.api.createDocument({ projectUuid, type: "prd", title: "Rates" });
  const { prefix } = await lead.api.createProject({ name: "Copy" });
  const home = createHome({ CHORUS_URL: (await served(world)).url, CHORUS_API_KEY: (await world.agent("pm")).key });
  await home.chorus(["export", "--project", projectUuid, "-o", "shop.json"]);

  const { code, stdout } = await home.chorus(["import", "shop.json", "--project", prefix]);
  expect(code).toBe(0);
  expect(stdout).toBe(`Read 2 items as Chorus.\n  1 new idea\n  1 new document\n\nImported 2 items: ${prefix}-1.\n`);
});
