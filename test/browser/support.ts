import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { Browser, Locator, Page } from "playwright-core";
import { test as base, expect } from "vitest";
import { chromiumPath, launchBrowser } from "../support/browser.ts";
import { LOGIN, type Person, Refused, signIn } from "../support/clients.ts";
import { type ChorusOptions, distDir, onPostgres, type ServerProcess, startChorus } from "../support/server-process.ts";

export { LOGIN };

const DESKTOP = { width: 1360, height: 860 };
const PHONE = { width: 390, height: 844 };
const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** Chromium logs each refused or failed request, which tests of refusals and restarts cause on purpose. */
const EXPECTED_LOG = /^Failed to load resource: (the server responded with a status of 4|net::ERR_)/;

/** A file's server makes too few calls to repay the work of Node's optimizing compiler. */
const SHORT_LIVED: ChorusOptions["command"] = [process.execPath, "--no-opt", join(distDir, "chorus.js")];

export type App = Awaited<ReturnType<typeof startApp>>;
export type McpAgent = Awaited<ReturnType<App["agent"]>>;

/** A built server, with a person's REST client and a maker of agents. */
export async function startApp(env?: ChorusOptions["env"], login = LOGIN) {
  let server: ServerProcess = await startChorus({ command: SHORT_LIVED, env: { ...(await onPostgres()), ...env } });
  const { url } = server;
  const person: Person = await signIn(url, login);
  const clients: Client[] = [];

  /** Connects the official MCP client. `call` gives a tool's JSON, or its text, and throws a refusal. */
  async function connect(key: string) {
    const client = new Client({ name: "browser-test", version: "1.0.0" });
    const requestInit = { headers: { authorization: `Bearer ${key}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL("/api/mcp", url), { requestInit }));
    clients.push(client);
    return async function call(tool: string, args: Record<string, unknown> = {}) {
      const { content, isError } = await client.callTool({ name: tool, arguments: args });
      const { text } = content[0] as { text: string };
      if (isError) throw new Refused(text);
      return /^[[{]/.test(text) ? JSON.parse(text) : text;
    };
  }

  return {
    url,
    person,
    api: person.api,
    connect,
    async agent(name: string, role = "admin_agent") {
      const { uuid } = await person.api.createAgent({ name, roles: [role] });
      const { key } = await person.api.createApiKey({ agentUuid: uuid });
      return { uuid: uuid as string, name, key: key as string, call: await connect(key) };
    },
    /** Stops the server, runs `whileDown`, and starts it again on the same port and data. */
    async restart(whileDown?: () => Promise<unknown>) {
      await server.stop();
      try {
        await whileDown?.();
      } finally {
        server = await server.restart();
      }
    },
    async stop() {
      await Promise.all(clients.map((client) => client.close()));
      await server.stop();
    },
  };
}

/** No greeting, and no notification toasts, which would repeat and cover what a test looks for. */
function settledPreferences({ uuid }: Person) {
  return [
    { name: `chorus.preference.onboarding.skipped.${uuid}`, value: "true" },
    { name: "chorus.preference.notifications.toasts", value: "false" },
  ];
}

/** A signed-in page. `problems` gathers console errors, uncaught errors, CSP violations and requests to other hosts. */
export async function openPage(browser: Browser, { url, person }: Pick<App, "url" | "person">) {
  const context = await browser.newContext({
    baseURL: url,
    viewport: DESKTOP,
    reducedMotion: "reduce",
    storageState: { cookies: [], origins: [{ origin: url, localStorage: settledPreferences(person) }] },
    permissions: ["clipboard-read", "clipboard-write"],
  });
  context.setDefaultTimeout(20_000);
  const [name, value] = person.cookie.split("=");
  await context.addCookies([{ name, value, url }]);
  await context.addInitScript(() =>
    document.addEventListener("securitypolicyviolation", (event) =>
      console.error(`CSP: ${event.violatedDirective} ${event.blockedURI}`),
    ),
  );

  const problems: string[] = [];
  context.on("console", (message) => {
    if (message.type() === "error" && !EXPECTED_LOG.test(message.text())) problems.push(message.text());
  });
  context.on("weberror", (error) => problems.push(String(error.error().stack)));
  context.on("request", (request) => {
    if (/^http/.test(request.url()) && !request.url().startsWith(url)) problems.push(`Requested ${request.url()}`);
  });
  return { page: await context.newPage(), problems };
}

const withFixtures = base.extend<{ app: App; browser: Browser; page: Page; project: { uuid: string; name: string } }>({
  app: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const app = await startApp();
      await use(app);
      await app.stop();
    },
    { scope: "file" },
  ],
  browser: [
    // biome-ignore lint/correctness/noEmptyPattern: as above.
    async ({}, use) => {
      const browser = await launchBrowser();
      await use(browser);
      await browser.close();
    },
    { scope: "worker" },
  ],
  async page({ app, browser, task }, use) {
    const { page, problems } = await openPage(browser, app);
    await use(page);
    if (task.result?.state === "fail") await photograph(page, `failed-${task.name.replace(/\W+/g, "-").slice(0, 60)}`);
    await page.context().close();
    expect(problems).toEqual([]);
  },
  async project({ app }, use) {
    await use(await app.api.createProject({ name: "Checkout service" }));
  },
});

/** The tests of a file share `app`. Each gets its own `page`, and a new `project` if it asks. */
export const test = withFixtures.skipIf(!chromiumPath);

export function see(locator: Locator): Promise<void> {
  return locator.waitFor();
}

export function gone(locator: Locator): Promise<void> {
  return locator.waitFor({ state: "hidden" });
}

/** A headless browser's pages are always visible. */
export function setHidden(page: Page, hidden: boolean): Promise<void> {
  return page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, hidden);
}

export async function photograph(page: Page, name: string): Promise<void> {
  const folder = process.env.CHORUS_TEST_SHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`) });
}

async function settle(page: Page): Promise<void> {
  await page.evaluate(() => new Promise(requestAnimationFrame));
  await page.waitForFunction(() => {
    const isMoving = document
      .getAnimations()
      .some((one) => one.playState === "running" && one.effect?.getComputedTiming().endTime !== Infinity);
    return !isMoving && !document.querySelector("[data-loading]");
  });
}

/** Only serious findings fail a test, and a finding has its rule's impact. So the milder rules need not run. */
const SKIP_MILD_RULES = `axe.configure({ rules: axe._audit.rules
  .filter(({ impact }) => impact === "minor" || impact === "moderate")
  .map(({ id }) => ({ id, enabled: false })) })`;

async function seriousViolations(page: Page, rules: object): Promise<string[]> {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(`${AXE};\n${SKIP_MILD_RULES}`);
  const options = JSON.stringify({ resultTypes: ["violations"], selectors: false, ...rules });
  return page.evaluate(`axe.run(${options}).then(({ violations }) => violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => id + ": " + node.html.slice(0, 200) + " " + node.failureSummary)))`);
}

function tooWide(page: Page): Promise<string[]> {
  return page
    .locator("html, [data-fits-width], :has(> [data-modal])")
    .evaluateAll((frames) =>
      frames.filter((frame) => frame.scrollWidth > frame.clientWidth).map((frame) => frame.outerHTML.slice(0, 160)),
    );
}

/**
 * Holds the present screen to axe in both themes, and to 390 px without sideways scrolling. A board or graph
 * scrolls in a region of its own, which is not measured. With CHORUS_TEST_SHOTS set to a folder, it saves screenshots.
 */
export async function checkScreen(page: Page, name: string): Promise<void> {
  const size = page.viewportSize() ?? DESKTOP;
  // A theme changes only colours, and a width only structure.
  const views = [
    { device: "desktop", viewport: DESKTOP, colorScheme: "light", rules: {} },
    {
      device: "desktop",
      viewport: DESKTOP,
      colorScheme: "dark",
      rules: { runOnly: ["color-contrast", "link-in-text-block"] },
    },
    { device: "phone", viewport: PHONE, colorScheme: "dark", rules: undefined },
    {
      device: "phone",
      viewport: PHONE,
      colorScheme: "light",
      rules: { rules: { "color-contrast": { enabled: false } } },
    },
  ] as const;
  for (const { device, viewport, colorScheme, rules } of views) {
    if (!rules && !process.env.CHORUS_TEST_SHOTS) continue;
    const view = `${name}-${device}-${colorScheme}`;
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    await settle(page);
    await photograph(page, view);
    expect(await tooWide(page), `${view} scrolls sideways`).toEqual([]);
    if (rules) expect(await seriousViolations(page, rules), view).toEqual([]);
  }
  await page.setViewportSize(size);
}

/** For `setInputFiles`. */
export function markdownFile(name: string, content: string | Buffer) {
  return { name, mimeType: "application/octet-stream", buffer: Buffer.from(content) };
}
