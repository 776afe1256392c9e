import { readFile } from "node:fs/promises";
import { join } from "node:path";
import JSZip from "jszip";
import mammoth from "mammoth";
import { extractImages, getDocumentProxy } from "unpdf";
import { expect } from "vitest";
import { parse as parseYaml } from "yaml";
import { checkScreen, see, test } from "./support.ts";

const TITLE = "Checkout retries 支付重试";
const DIAGRAM =
  "flowchart LR\n  A[Shopper 用户] --> B{Card declined?}\n  B -->|no| C[Receipt]\n  B -->|yes| D[Retry queue]";
const A4_WIDTH = 595;

function fenced(language, source) {
  return `\`\`\`${language}\n${source}\n\`\`\``;
}

const DESIGN = `# ${TITLE}

A declined payment is **retried twice**, *never* charged ~~thrice~~, and keyed by \`orderId\`.[^1] See the [runbook](https://example.com/runbook?a=1&b=2).

## 背景

**注意：**先读[限制](#limits)，或回到[开头](#checkout-retries-支付重试)。[Dead](#nowhere)

修复用户登录超时问题：当支付网关返回超时，系统会**自动重试**，并且*不会*重复扣款。每次重试都使用同一个幂等键（idempotency key），因此网关可以识别重复的请求。한국어, かな, café.

> Retries must be safe at any hour.
>
> - Even with nobody on call

## Plan

1. Add the queue
   - Store each attempt
     - With its gateway code
   - Back off → 2 s, then ≤ 30 s
2. Ship it 🚀 ✅ ⚠️ 👩‍💻

- [x] Agree on limits
- [ ] Load test

${fenced("mermaid", DIAGRAM)}

### Limits

| Case | 处理方式 | Attempts |
|:--|:--|--:|
| Timeout | 使用同一个幂等键重试，最多两次，然后通知值班人员 | 3 |
| \`card_declined\` | Ask the shopper for another card,<br>and keep the basket as it was | 1 |

${fenced("ts", '// 重试一次\nexport async function retry(order: Order) {\n\tif (order.attempts > 2) return "failed";\n\n\treturn charge(order);\n}')}

${fenced("", "src/\n├── queue.ts\n└── retry.ts")}

---

7. Numbering may start anywhere

[^1]: The gateway keeps keys for a day.
`;

const PHRASES = [
  TITLE,
  "A declined payment is retried twice, never charged thrice, and keyed by orderId.",
  "修复用户登录超时问题",
  "注意：先读限制，或回到开头。Dead",
  "another card, and keep the basket",
  "한국어, かな, café.",
  "Retries must be safe at any hour.",
  "With its gateway code",
  "Back off → 2 s, then ≤ 30 s",
  "🚀",
  "Load test",
  "使用同一个幂等键重试，最多两次，然后通知值班人员",
  'if (order.attempts > 2) return "failed";',
  "├── queue.ts",
  "The gateway keeps keys for a day.",
];

/** Lines break wherever they fit, so texts are compared without their spaces. */
function squeezed(text) {
  return text.replace(/\s/g, "");
}

async function download(page, format) {
  await page.getByRole("button", { name: /^Export/ }).click();
  const [file] = await Promise.all([
    page.waitForEvent("download", { timeout: 90_000 }),
    page.getByRole("menuitem", { name: format }).click(),
  ]);
  const name = file.suggestedFilename();
  if (process.env.CHORUS_TEST_SHOTS) await file.saveAs(join(process.env.CHORUS_TEST_SHOTS, name));
  return { name, bytes: await readFile(await file.path()) };
}

async function downloadPdf(page) {
  const { name, bytes } = await download(page, "PDF");
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  const [items, links, jumps, images] = [[], [], [], []];
  for (let number = 1; number <= pdf.numPages; number++) {
    const sheet = await pdf.getPage(number);
    const { items: onSheet } = await sheet.getTextContent();
    const footer = Math.min(...onSheet.map(({ transform }) => transform[5]));
    items.push(...onSheet.filter(({ str, transform }) => str.trim() && transform[5] > footer));
    for (const { unsafeUrl, dest } of await sheet.getAnnotations())
      if (dest) jumps.push(dest);
      else links.push(unsafeUrl);
    images.push(...(await extractImages(pdf, number)));
  }
  return {
    name,
    text: squeezed(items.map(({ str }) => str).join("")),
    rightEdge: Math.max(...items.map(({ transform, width }) => transform[4] + width)),
    links: [...new Set(links)],
    jumps: [...new Set(jumps)],
    places: Object.keys(await pdf.getDestinations()),
    images,
    outline: await pdf.getOutline(),
  };
}

async function downloadWord(page) {
  const { name, bytes: buffer } = await download(page, "Word");
  const { files } = await JSZip.loadAsync(buffer);
  const parts = Object.values(files).filter((part) => /\.(xml|rels)$/.test(part.name));
  const malformed = await page.evaluate(
    (texts) => texts.filter((xml) => new DOMParser().parseFromString(xml, "text/xml").querySelector("parsererror")),
    await Promise.all(parts.map((part) => part.async("string"))),
  );
  expect(malformed).toEqual([]);
  const { value: html } = await mammoth.convertToHtml({ buffer });
  return {
    name,
    html,
    text: squeezed((await mammoth.extractRawText({ buffer })).value),
    links: [...html.matchAll(/href="([^"#][^"]*)"/g)].map(([, href]) => href.replaceAll("&amp;", "&")),
    xml: await files["word/document.xml"].async("string"),
  };
}

async function openDocument({ app, page, project }, content, title = TITLE) {
  const { uuid } = await app.api.createDocument({ projectUuid: project.uuid, type: "tech_design", title, content });
  await page.goto(`/projects/${project.uuid}/documents/${uuid}`);
}

const PLACES = {
  "a document's page": (scene) => openDocument(scene, DESIGN),
  async "the list"({ app, page, project }) {
    await app.api.createDocument({ projectUuid: project.uuid, type: "tech_design", title: TITLE, content: DESIGN });
    await page.goto(`/projects/${project.uuid}/documents`);
  },
  async "a proposal's draft"({ app, page, project: { uuid: projectUuid } }) {
    const input = await app.api.createDocument({ projectUuid, type: "prd", title: "Needs", content: "Retry." });
    const { uuid } = await app.api.createProposal({
      projectUuid,
      title: "Retries",
      inputType: "document",
      inputUuids: [input.uuid],
      documentDrafts: [{ type: "tech_design", title: TITLE, content: DESIGN }],
    });
    await page.goto(`/projects/${projectUuid}/proposals/${uuid}`);
  },
};

for (const [place, open] of Object.entries(PLACES)) {
  test(`${place} exports Markdown, PDF and Word, with the text and the diagram`, async ({ app, page, project }) => {
    await open({ app, page, project });

    const markdown = await download(page, "Markdown");
    const [, frontMatter, content] = /^---\n(.*?)\n---\n\n(.*)$/s.exec(String(markdown.bytes));
    expect(parseYaml(frontMatter)).toMatchObject({ title: TITLE, type: "tech_design" });
    expect(content).toBe(DESIGN);

    const pdf = await downloadPdf(page);
    const word = await downloadWord(page);
    expect([markdown.name, pdf.name, word.name]).toEqual([`${TITLE}.md`, `${TITLE}.pdf`, `${TITLE}.docx`]);
    for (const { text } of [pdf, word]) {
      for (const phrase of PHRASES) expect(text).toContain(squeezed(phrase));
      expect(text).not.toMatch(/flowchart|\ufffd/);
    }
    expect(pdf.images).toHaveLength(1);
    expect(word.html).toMatch(/<img alt="flowchart LR[^>]*src="data:image\/png/);
    expect(await page.getByText("with gaps").count()).toBe(0);
  });
}

test("both files keep the structure, and a diagram is light even in the dark theme", async ({ app, page, project }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  const { key } = await app.api.createIdea({ projectUuid: project.uuid, title: "Retries" });
  await openDocument({ app, page, project }, `${DESIGN}\nWritten for ${key}.`);

  const pdf = await downloadPdf(page);
  expect(pdf.outline).toMatchObject([{ title: "背景" }, { title: "Plan", items: [{ title: "Limits" }] }, {}]);
  expect(pdf.links).toEqual(["https://example.com/runbook?a=1&b=2", `${app.url}/${key}`]);
  expect(pdf.text).toContain(squeezed("☑ Agree on limits ☐ Load test"));
  expect(pdf.text).toContain(squeezed("7. Numbering"));
  const [{ data }] = pdf.images;
  const darkShare = data.filter((value) => value < 100).length / data.length;
  expect(darkShare).toBeGreaterThan(0.001);
  expect(darkShare).toBeLessThan(0.05);

  const { html, xml, links } = await downloadWord(page);
  expect(html).toContain("Plan</h2><ol><li>Add the queue<ul><li>Store each attempt<ul><li>With its gateway code");
  expect(html).toContain("<strong>retried twice</strong>, <em>never</em> charged <s>thrice</s>");
  expect(html).toContain("<thead><tr><th><p><strong>Case</strong>");
  expect(links).toEqual(pdf.links);
  expect(html).toMatch(/<strong>注意：<\/strong>.*another card,<br \/>and keep/);
  const jumps = [...html.matchAll(/href="#([^"]*)"/g)].map(([, name]) => name);
  expect(jumps.map((name) => new RegExp(`id="${name}"></a>([^<]*)`).exec(html)[1].trim())).toEqual([
    "The gateway keeps keys for a day.",
    "Limits",
    TITLE,
  ]);
  expect(pdf.jumps).toEqual(jumps);
  expect(pdf.places).toEqual(expect.arrayContaining(jumps));
  expect(xml).toMatch(/<w:color w:val="7b3bc4"\/><\/w:rPr><w:t[^>]*>export</i);

  await page.getByRole("button", { name: "Export" }).click();
  await see(page.getByRole("menuitem", { name: "Word" }));
  await checkScreen(page, "export-menu");
});

test("a mention has its present name, and markup, images and other schemes stay inert", async ({
  app,
  page,
  project,
}) => {
  const { uuid } = await app.agent("Builder");
  const content = [
    `Ask @[Old name](agent:${uuid}).`,
    '<script>alert("block")</script>',
    "Inline <b>tag</b>, [script](javascript:alert(1)), [file](file:///notes.txt), [malformed](http://%).",
    "![Chart](https://example.com/chart.png)",
    "Escape \u001b[0m and \u000b, then \uffff.",
  ].join("\n\n");
  await openDocument({ app, page, project }, content, "Odd & <text>");

  const word = await downloadWord(page);
  for (const { text, links } of [word, await downloadPdf(page)]) {
    expect(text).toContain(
      squeezed('Ask @Builder. <script>alert("block")</script> Inline <b>tag</b>, script, file, malformed.'),
    );
    expect(text).toContain("Chart");
    expect(links).toEqual(["https://example.com/chart.png"]);
  }
  expect(word.text).toContain(squeezed("Escape ␛[0m and ␋, then \ufffd."));
});

test("a broken diagram stays as its code, and it and missing characters are reported", async ({
  app,
  page,
  project,
}) => {
  await openDocument(
    { app, page, project },
    `Thai ก and Hebrew א.\n\n${fenced("mermaid", "flowchart LR\n  A --> [")}`,
    "Gaps",
  );

  expect((await downloadWord(page)).text).toContain(squeezed("Thai ก and Hebrew א. flowchart LR A --> ["));
  await see(page.getByText("1 diagram could not be drawn"));
  expect((await downloadPdf(page)).text).toContain(squeezed("Thai \ufffd and Hebrew \ufffd. flowchart LR A --> ["));
  await see(page.getByText(/1 diagram could not be drawn.*lack 2 characters.*ก א/));
});

test("long lines, wide tables and deep lists stay on the page, whole", async ({ app, page, project }) => {
  const cells = Array.from({ length: 14 }, (_, index) => `column${index}value`);
  const row = `|${cells.join("|")}|`;
  const [word, line, cell] = ["0123456789".repeat(30), "call(argument), ".repeat(40), "quiz ".repeat(2000)];
  const content = [
    word,
    fenced("js", line),
    [row, `|${"-|".repeat(cells.length)}`, row].join("\n"),
    `|Key|Notes|\n|-|-|\n|tall|${cell}|`,
    Array.from({ length: 30 }, (_, depth) => `${"  ".repeat(depth)}- level${depth}`).join("\n"),
  ].join("\n\n");
  await openDocument({ app, page, project }, content, "Wide");

  const pdf = await downloadPdf(page);
  expect(pdf.rightEdge).toBeLessThan(A4_WIDTH - 55);
  for (const { text } of [pdf, await downloadWord(page)]) {
    for (const part of [word, line, ...cells, "level29"]) expect(text).toContain(squeezed(part));
    expect(text.match(/quiz/g)).toHaveLength(2000);
  }
});

test("nested and empty blocks lose nothing where a page ends", async ({ app, page, project }) => {
  let count = 0;
  const word = () => `word${count++}.`;
  const indented = (prefix, text) => text.replace(/^/gm, prefix);
  const section = () =>
    [
      `## ${word()}`,
      `1. ${word()}\n   1. ${word()}\n   2. ${word()}\n2. ${word()}\n   1. ${word()}`,
      indented("   ", fenced("", [word(), word(), word()].join("\n"))),
      indented("> ", `### ${word()}\n\n${fenced("", word())}\n\n|Head|\n|-|\n|${word()}|\n|${word()}|`),
    ].join("\n\n");
  const empties = ["#", "-", ">", fenced("", ""), "|Only|a head|\n|-|-|"];
  const sequence = fenced("mermaid", "sequenceDiagram\n  Shop->>Gateway: charge\n  Gateway-->>Shop: declined");
  const content = [...Array.from({ length: 12 }, section), ...empties, "## Flow", sequence].join("\n\n");
  await openDocument({ app, page, project }, content, "Nested");

  for (const { text } of [await downloadPdf(page), await downloadWord(page)]) {
    expect(text.match(/word\d+\./g)).toEqual(content.match(/word\d+\./g));
  }
});

test("nothing of export loads until it is asked for, and only the fonts that the text needs", async ({
  app,
  page,
  project,
}) => {
  const fetched = new Set();
  page.context().on("request", (request) => {
    const [, asset] = /\/([^/]*(?:worker|noto|dejavu|Inter_)[^/]*)-[\w-]{8}\.\w+$/i.exec(request.url()) ?? [];
    if (asset) fetched.add(asset);
  });
  await openDocument({ app, page, project }, "Plain words.", "Plain");
  await download(page, "Markdown");
  expect([...fetched]).toEqual([]);
  await download(page, "PDF");
  expect([...fetched].sort()).toEqual(["Inter_400Regular", "Inter_600SemiBold", "pdf.worker"]);
});

test("an exported file has a safe name, and uploads as the same document", async ({ app, page, project }) => {
  const title = '../a: "b" \\ #c | 是?';
  const content = "---\nowner: platform\n---\n\n# Another heading\n\nText.\n";
  await openDocument({ app, page, project }, content, title);
  const { name, bytes } = await download(page, "Markdown");
  expect(name).toBe("a b #c 是.md");
  expect(parseYaml(String(bytes).split("---\n")[1])).toMatchObject({ title, version: 1 });

  await page.goto(`/projects/${project.uuid}/documents`);
  await page.getByRole("button", { name: "New document" }).click();
  await page.locator("input[type=file]").setInputFiles({ name, mimeType: "text/markdown", buffer: bytes });
  await expect.poll(() => page.getByLabel("Title", { exact: true }).inputValue()).toBe(title);
  await page.getByRole("button", { name: "Create" }).click();
  await page.waitForURL(/documents\/[\w-]{36}/);
  expect(await app.api.getDocument({ documentUuid: page.url().split("/").pop() })).toMatchObject({ title, content });
});
