import { expect } from "vitest";
import { visitor } from "../sign-in/visitor.ts";
import { sendTo, signIn } from "../support/clients.ts";
import { checkScreen, gone, LOGIN, see, setHidden, test } from "./support.ts";
import { addTasks, submitWork } from "./task-scenes.ts";
import { typedIn } from "./typed-in.ts";

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const shows = (page, name) => see(page.getByRole("complementary").getByText(name, { exact: true }));

async function newPerson(app, name) {
  const login = { email: `${crypto.randomUUID()}@example.test`, password: "a colleague's password" };
  const { token } = await app.api.createInvitation({ email: login.email });
  await visitor(sendTo(app.url)).post("/auth/invitation/accept", { token, name, password: login.password });
  return { ...(await signIn(app.url, login)), login };
}

async function enter(page, { email, password }) {
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await page.keyboard.press("Enter");
}

/** What a sign-in in another tab does to this one, with the first person's streams left open. */
async function signInBeside(page, app, { cookie }) {
  const [name, value] = cookie.split("=");
  await page.context().addCookies([{ name, value, url: app.url }]);
}

/** By the keyboard, since a read that is under way may meet the refusal first and take the form away. */
const send = (page) => page.keyboard.press("Control+Enter");

test("an unsent comment is shown to its person alone, whoever uses the tab in between", async ({
  app,
  page,
  project,
}) => {
  const grace = await newPerson(app, "Grace");
  const document = await app.api.createDocument({ projectUuid: project.uuid, type: "prd", title: "Refunds" });
  const address = `/projects/${project.uuid}/documents/${document.uuid}`;
  const comment = page.getByRole("textbox", { name: "Comment" });
  await page.goto(`/projects/${project.uuid}/documents`);
  await page.getByRole("link", { name: /Refunds/ }).click();
  await comment.fill("For my eyes only");
  await page.context().clearCookies();
  await send(page);
  await see(page.getByText("This tab showed Admin, who is no longer signed in."));

  await page.goBack();
  await page.waitForURL(/login\?next=[^&]*documents$/);
  await enter(page, grace.login);
  await shows(page, "Grace");
  await page.getByRole("link", { name: /Refunds/ }).click();
  expect(await typedIn(comment)).toBe("");
  await comment.fill("Grace's own");
  await press(page, "Sign out");
  await see(page.getByRole("dialog").getByText("Grace's own"));
  await press(page, "Discard it and sign out");
  await page.waitForURL("/login");

  await enter(page, LOGIN);
  await shows(page, "Admin");
  await page.goto(address);
  expect(await typedIn(comment)).toBe("For my eyes only");
  expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain("Grace's own");
});

test("a tab never writes as someone who signed in beside it, and keeps a dialog's text for its person", async ({
  app,
  page,
  project,
}) => {
  const grace = await newPerson(app, "Grace");
  await page.goto(`/projects/${project.uuid}/dashboard`);
  await press(page, "New idea");
  await page.getByLabel("Title").fill("Export invoices");
  await signInBeside(page, app, grace);
  await send(page);

  await see(page.getByText("This tab showed Admin, but Grace is now signed in"));
  await checkScreen(page, "another-person");
  expect((await app.api.listIdeas({ projectUuid: project.uuid })).rows).toEqual([]);
  await press(page, "Continue as Grace");
  await shows(page, "Grace");
  await press(page, "New idea");
  expect(await page.getByLabel("Title").inputValue()).toBe("");

  await signInBeside(page, app, app.person);
  await page.reload();
  await press(page, "New idea");
  expect(await page.getByLabel("Title").inputValue()).toBe("Export invoices");
  await press(page, "Cancel");
  await press(page, "New idea");
  expect(await page.getByLabel("Title").inputValue()).toBe("");
});

test("a reason that was being typed comes back when its person signs in again", async ({ app, page, project }) => {
  const [taskUuid] = await addTasks(app, project.uuid, [{ title: "Refund twice" }]);
  await submitWork(await app.agent("Builder"), taskUuid);
  await page.goto("/inbox");
  await page.getByRole("button", { name: /^Send back/ }).click();
  const reason = page.getByRole("dialog").getByRole("textbox");
  await reason.fill("The second refund goes through.");
  await signInBeside(page, app, await newPerson(app, "Grace"));
  await send(page);

  await enter(page, LOGIN);
  await page.getByRole("button", { name: /^Send back/ }).click();

  expect(await reason.inputValue()).toBe("The second refund goes through.");
  expect(await app.api.getTask({ taskUuid })).toMatchObject({ status: "to_verify" });
});

test("a tab does not sign out someone whom it does not show, and notices them as it comes into view", async ({
  app,
  page,
}) => {
  const grace = await newPerson(app, "Grace");
  const other = await page.context().newPage();
  for (const tab of [page, other]) {
    await tab.goto("/projects/new");
    await see(tab.getByLabel("Name"));
  }
  // Only the sign-out may meet the refusal, however late the first page's reads are.
  await page.route("**/api/**", (route) => {
    if (/logout|auth\/(me|options)/.test(route.request().url())) route.continue();
  });
  await signInBeside(page, app, grace);

  await press(page, "Sign out");
  await setHidden(other, true);
  await setHidden(other, false);

  for (const tab of [page, other]) {
    await see(tab.getByRole("button", { name: "Continue as Grace" }));
    await gone(tab.getByLabel("Name"));
  }
  expect(await grace.api.getMe()).toMatchObject({ name: "Grace" });
});
