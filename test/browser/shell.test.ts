import { expect } from "vitest";
import { checkScreen, gone, LOGIN, see, test } from "./support.ts";
import { typedIn } from "./typed-in.ts";

async function signIn(page, password = LOGIN.password) {
  await page.getByLabel("Email").fill(LOGIN.email.toUpperCase());
  await page.getByLabel("Password").fill(password);
  await page.keyboard.press("Enter");
}

test("a visitor signs in, reaches the page they asked for, and signs out for good", async ({ page, project }) => {
  await page.context().clearCookies();
  await page.goto(`/projects/${project.uuid}/documents?type=adr`);
  await signIn(page, "wrong");
  expect(await page.getByRole("alert").textContent()).toMatch(/password/i);
  await checkScreen(page, "login");

  await signIn(page);
  await page.waitForURL(`/projects/${project.uuid}/documents?type=adr`);

  await page.goto("/login");
  await page.waitForURL(/\/inbox/);
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.waitForURL("/login");
  await page.goto("/settings");
  await see(page.getByRole("heading", { name: "Sign in to Chorus" }));
});

test("signing in never leads away from the app", async ({ app, page }) => {
  const otherOrigin = app.url.replace("127.0.0.1", "localhost");
  for (const next of [`${otherOrigin}/projects`, `/.${otherOrigin.slice("http:".length)}/projects`]) {
    await page.goto(`/login?next=${encodeURIComponent(next)}`);
    await page.waitForURL((url) => url.origin === app.url && url.pathname === "/inbox");
  }
});

test("a sign-in that ends leads to the form, and the unsent comment is there afterwards", async ({
  app,
  page,
  project,
}) => {
  const document = await app.api.createDocument({ projectUuid: project.uuid, type: "prd", title: "Refunds" });
  await page.goto(`/projects/${project.uuid}/documents/${document.uuid}`);
  const comment = page.getByRole("textbox", { name: "Comment" });
  await comment.fill("Partial refunds too?");
  await page.context().clearCookies();
  // Not on the field: a read that is still under way may meet the refusal first, and take the field away.
  await page.keyboard.press("Control+Enter");

  await signIn(page);
  expect(await typedIn(comment)).toBe("Partial refunds too?");
});

test("the sidebar counts what waits in the Inbox, as it arrives", async ({ app, page, project }) => {
  const agent = await app.agent("Builder");
  await page.goto("/projects");
  await see(page.getByRole("link", { name: "Inbox", exact: true }));

  const { uuid: ideaUuid } = await app.api.createIdea({ projectUuid: project.uuid, title: "Saved cards" });
  await agent.call("chorus_claim_idea", { ideaUuid });
  const options = [
    { id: "a", label: "Yes" },
    { id: "b", label: "No" },
  ];
  await agent.call("chorus_pm_start_elaboration", {
    ideaUuid,
    depth: "minimal",
    questions: [{ id: "q", text: "For guests?", category: "scope", options }],
  });
  await see(page.getByRole("link", { name: "Inbox 1" }));
});

test("on a phone, a drawer leads to a project's pages and to other projects", async ({ app, page, project }) => {
  const other = await app.api.createProject({ name: "Mobile app" });
  await page.setViewportSize({ width: 390, height: 844 });
  await page.goto(`/projects/${project.uuid}/activity`);
  await page.getByRole("button", { name: "Open navigation" }).click();
  await see(page.getByRole("link", { name: "Documents" }));
  await checkScreen(page, "drawer");
  await page.getByRole("link", { name: "Documents" }).click();
  await gone(page.getByRole("dialog"));
  await see(page.getByRole("heading", { name: "Documents" }));

  await page.getByRole("button", { name: "Open navigation" }).click();
  await page.getByRole("button", { name: project.name }).click();
  await page.getByRole("menuitem", { name: "Mobile app" }).click();
  await page.waitForURL(`/projects/${other.uuid}/dashboard`);
});

test("an unknown address or project says so, and offers a way back", async ({ page }) => {
  for (const path of ["/nowhere", "/projects/not-a-project/tasks"]) {
    await page.goto(path);
    await see(page.getByText("Page not found"));
  }
  await checkScreen(page, "not-found");
  await page.getByRole("link", { name: "Go to the Inbox" }).click();
  await page.waitForURL(/\/inbox/);
});

test("the Enter that confirms an IME's text submits nothing", async ({ app, page }) => {
  await page.goto("/projects");
  await page.getByRole("button", { name: "New group" }).click();
  await page.getByLabel("Name").focus();
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Input.imeSetComposition", { text: "zhifu", selectionStart: 5, selectionEnd: 5 });
  await page.keyboard.press("Enter");
  await devtools.send("Input.insertText", { text: "支付" });
  await page.keyboard.press("Enter");

  await gone(page.getByRole("dialog"));
  expect((await app.api.listProjectGroups()).rows).toMatchObject([{ name: "支付" }]);
  await see(page.locator("button:focus", { hasText: "New group" }));
});
