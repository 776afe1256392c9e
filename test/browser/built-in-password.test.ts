import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { signIn } from "../support/clients.ts";
import { scratchDir } from "../support/scratch.ts";
import { BUILT_IN, onPostgres } from "../support/server-process.ts";
import { createAgentKey, started } from "../system/helpers.ts";
import { checkScreen, LOGIN, openPage, see, test } from "./support.ts";

const OWN = "a password of my own";
/** Makes the server take its standard error, which here is a pipe, for a terminal. */
const IN_A_TERMINAL = { NODE_OPTIONS: "--import=data:text/javascript,process.stderr.isTTY=true" };

async function submit(page, fields) {
  for (const [label, text] of Object.entries(fields)) await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
}

async function pageOf(browser, url, person) {
  const { page, problems } = await openPage(browser, { url, person });
  onTestFinished(async () => {
    await page.context().close();
    expect(problems).toEqual([]);
  });
  return page;
}

test("Settings asks for a password of one's own before the first key, and then shows that key", async ({ browser }) => {
  const { url } = await started({ env: { ...(await onPostgres()), ...BUILT_IN } });
  const page = await pageOf(browser, url, await signIn(url, { password: "chorus" }));
  await page.goto("/settings");
  await see(page.getByText("Built-in password in use"));

  await page.getByRole("button", { name: "New agent" }).click();
  await submit(page, { Name: "Builder" });
  await see(page.getByText("no key can be made until you replace it"));
  await checkScreen(page, "settings-own-password");
  await submit(page, { "New password": OWN, "Repeat it": OWN });

  expect(await page.getByLabel("API key").inputValue()).toMatch(/^cho_/);
  const { api } = await signIn(url, { password: OWN });
  expect((await api.listAgents()).rows).toMatchObject([{ name: "Builder", keys: [{}] }]);
});

test("with keys, the built-in password leads only to its replacement, whose code only a terminal shows", async ({
  browser,
}) => {
  const database = { CHORUS_DATA_DIR: scratchDir("data"), LOG_LEVEL: "trace" };
  const before = await started({ env: database });
  const person = await signIn(before.url);
  await createAgentKey(person);
  await before.stop();

  const asService = await started({ env: { ...database, DEFAULT_PASSWORD: "chorus" } });
  await asService.printed(/Code +shown only in a terminal.*DEFAULT_PASSWORD/);
  await asService.stop();
  const server = await started({ env: { ...database, ...BUILT_IN, ...IN_A_TERMINAL } });
  const [, code] = await server.printed(/Code +([\da-f-]{19}) /);

  const page = await pageOf(browser, server.url, person);
  const addresses = [];
  page.on("request", (request) => addresses.push(request.url()));
  await page.goto("/settings");
  await submit(page, { Email: LOGIN.email, Password: "chorus" });
  await submit(page, { Code: "0000", "New password": OWN, "Repeat it": OWN });
  await see(page.getByRole("alert").getByText("The code is wrong"));
  await checkScreen(page, "replace-password");
  expect((await page.request.get("/api/auth/me")).status()).toBe(401);
  await submit(page, { Code: code });

  await see(page.getByText(`You are signed in as ${LOGIN.email}`));
  await expect(signIn(server.url, { password: "chorus" })).rejects.toMatchObject({ status: 401 });
  await server.stop();
  expect(server.output().split(code)).toHaveLength(2);
  const files = readdirSync(server.dataDir, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
  const stored = files.map((file) => readFileSync(join(file.parentPath, file.name)));
  expect([...addresses, ...stored].filter((text) => text.includes(code))).toEqual([]);
});
