import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished } from "vitest";
import { checkScreen, see, test } from "./support.ts";

function fenced(language, source) {
  return `\`\`\`${language}\n${source}\n\`\`\``;
}

async function show({ app, page, project }, blocks) {
  const { uuid } = await app.api.createDocument({
    projectUuid: project.uuid,
    type: "spec",
    title: "Sample",
    content: blocks.join("\n\n"),
  });
  await page.goto(`/projects/${project.uuid}/documents/${uuid}`);
  return page.getByRole("article");
}

function drawnDiagrams(article) {
  return article
    .getByRole("img", { name: "Diagram" })
    .evaluateAll((images) => images.filter((image) => image.naturalWidth > 0).length);
}

test("tables, code, diagrams and mentions render, and a mention follows a rename", async ({ app, page, project }) => {
  const agent = await app.agent("Builder");
  const article = await show({ app, page, project }, [
    "# Payment retries",
    `Ask @[Stale name](agent:${agent.uuid}) about \`retryAt\`.[^1]`,
    "| Try | Delay | Mail |\n|---|--:|---|\n| First | 1 day | no |\n| Second | 3 days | yes |",
    "- [x] Schedule\n- [ ] Notify",
    fenced("TS", `// The next try\nconst retryAt = addDays(failedAt, 3, "${"wide ".repeat(30)}");`),
    fenced("mermaid", "flowchart LR\n  Failed --> Wait{Tries left?} -->|yes| Retry\n  Wait -->|no| 取消订阅"),
    fenced("mermaid", "sequenceDiagram\n  Worker->>Provider: charge\n  Provider-->>Worker: declined"),
    fenced("mermaid", "no diagram at all"),
    "> Never retry a stolen card.",
    "[^1]: In UTC.",
  ]);

  await see(article.getByRole("cell", { name: "3 days" }));
  await see(article.locator(".hljs-keyword", { hasText: "const" }));
  await expect.poll(() => drawnDiagrams(article)).toBe(2);
  await see(article.getByText("This diagram could not be drawn"));
  await see(article.getByText("Ask @Builder about"));
  await app.api.updateAgent({ agentUuid: agent.uuid, name: "Night builder" });
  await see(article.getByText("Ask @Night builder about"));
  await checkScreen(page, "markdown");
});

test("links lead within a document, also from a comment and from a new tab", async ({ app, page, project }) => {
  const filler = Array.from({ length: 40 }, (_, line) => `Line ${line}`);
  const article = await show({ app, page, project }, [
    "[背景](#背景与目标) [second](#notes-1) [content](#Content) Noted.[^1]",
    "**注意：**这是重点。 One<br>line",
    "| Steps |\n|---|\n| First<br>**then<BR/>last** `<br>` <b>x</b> |",
    ...["## Notes", "## 背景与目标", "## Notes", "## Content"].flatMap((heading) => [heading, ...filler]),
    "[^1]: In UTC.",
  ]);
  const comment = ["[own](#notes) [main](#背景与目标)", ...filler, "### Notes"].join("\n\n");
  await app.api.addComment({ targetType: "document", targetUuid: page.url().split("/").at(-1), content: comment });

  await see(article.locator("strong", { hasText: "注意：" }));
  await see(article.getByText("One<br>line"));
  expect(await article.getByRole("cell").innerText()).toBe("First\nthen\nlast <br> <b>x</b>");

  async function arrives(place) {
    await see(place.and(page.locator(":focus")));
    const { y } = await place.boundingBox();
    expect(y).toBeGreaterThan(0);
    expect(y).toBeLessThan(page.viewportSize().height);
  }
  const headings = article.getByRole("heading");
  const comments = page.getByRole("list", { name: "Comments" });
  for (const [name, place] of [
    ["second", headings.nth(2)],
    ["content", headings.nth(3)],
    ["1", article.getByRole("listitem")],
    ["Back to the text", article.getByRole("link", { name: "1", exact: true })],
    ["main", headings.nth(1)],
    ["own", comments.getByRole("heading")],
  ]) {
    await page.getByRole("link", { name, exact: true }).click();
    await arrives(place);
  }
  await see(comments.getByRole("button", { name: "Show less" }));

  expect(decodeURI(page.url())).toMatch(/#背景与目标$/);
  await page.reload();
  await arrives(headings.nth(1));
});

test("hostile Markdown stays text: nothing runs, nothing loads, and only web links are links", async ({
  app,
  page,
  project,
}) => {
  const requests = [];
  const tracker = createServer((request, response) => response.end(String(requests.push(request.url))));
  await once(tracker.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void tracker.close());
  const remote = `http://127.0.0.1:${tracker.address().port}`;
  const run = "window.ran=true";

  const article = await show({ app, page, project }, [
    `<script>${run}</script>`,
    `<img src="${remote}/html.png" onerror="${run}"> <iframe src="${remote}"></iframe>`,
    `<style>body { display: none }</style>`,
    `[script](javascript:${run}) [cased](JaVaScRiPt:${run}) [entity](java&#115;cript:${run}) [data](data:text/html,x)`,
    `[schemeless](${remote.slice("http:".length)}) [own route](/api/auth/me) ![own image](/api/health)`,
    `![chart](${remote}/pixel.png) [docs](${remote}/docs)`,
    fenced("html", `</pre><img src=x onerror="${run}">`),
    fenced(
      "mermaid",
      `%%{init: {"securityLevel": "loose", "themeCSS": "* { background: url(${remote}/css) }"}}%%\nflowchart LR\n  A["<img src='${remote}/label.png' onerror='${run}'>"] --> B\n  click B "javascript:${run}"`,
    ),
  ]);

  await see(article.getByText(`<script>${run}</script>`));
  await expect.poll(() => drawnDiagrams(article)).toBe(1);
  await article.getByRole("img", { name: "Diagram" }).click();
  const links = await article
    .locator("a")
    .evaluateAll((all) => all.map((link) => [link.textContent, link.href, link.rel]));
  expect(links).toEqual([
    ["Image: chart", `${remote}/pixel.png`, "noopener noreferrer"],
    ["docs", `${remote}/docs`, "noopener noreferrer"],
  ]);
  expect(await article.locator("script, iframe, style, img:not([alt=Diagram])").count()).toBe(0);
  expect(await page.evaluate("window.ran")).toBeUndefined();
  expect(requests).toEqual([]);
});
