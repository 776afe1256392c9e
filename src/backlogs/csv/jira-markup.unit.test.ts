import { expect, test } from "vitest";
import { markdownToHtml } from "../../markdown/to-html.ts";
import { jiraToMarkdown } from "./jira-markup.ts";

const shown = (markup) => markdownToHtml(jiraToMarkdown(markup)).replace(/\n(?!<\/code)(?=<|$)|(?<=>)\n/g, "");

test.each([
  ["h2. Goal\nPay *at once*.", "<h2>Goal</h2><p>Pay <strong>at once</strong>.</p>"],
  ["One\nTwo\\\\ Three\n----\n    Four", "<p>One<br>Two<br>Three</p><hr><p>Four</p>"],
  ["# One\n#* Deep\nmore\n# Two", "<ol><li>One<ul><li>Deep<br>more</li></ul></li><li>Two</li></ol>"],
  [" * One\n *** Deep", "<ul><li>One<ul><li>Deep</li></ul></li></ul>"],
  [
    "Run {code:java}\n* a ``` *b*{code} now",
    '<p>Run</p><pre><code class="language-java">* a ``` *b*\n</code></pre><p>now</p>',
  ],
  ["CO~2~ in ~/data", "<p>CO~2~ in ~/data</p>"],
  ["{noformat}h1. never closed", "<pre><code>h1. never closed\n</code></pre>"],
  ["Call {{a*b*c}}, {{{}\\-x{}}}", "<p>Call <code>a*b*c</code>, <code>-x</code></p>"],
  [
    "[The plan|https://example.com/a_(b)|smart-link] [https://example.com]",
    '<p><a href="https://example.com/a_(b)">The plan</a> <a href="https://example.com">https://example.com</a></p>',
  ],
  ["[~accountid:12ab] !cart.png|width=80!", "<p>@12ab (attachment: <code>cart.png</code>)</p>"],
  [
    "{quote}Said\n* so{quote}After",
    "<blockquote><p>Said</p></blockquote><blockquote><ul><li>so</li></ul></blockquote><p>After</p>",
  ],
  ["{panel:title=Risk}{color:red}-old- _new_{color}{panel}", "<h4>Risk</h4><p><del>old</del> <em>new</em></p>"],
])("%j reads as it did in Jira", (markup, html) => {
  expect(shown(markup)).toBe(html);
});

test.each([
  "2*3*4 in __init__.py",
  "[Note]: soon",
  "well-known - and up-to-date",
  "Stop! See a.txt now!",
  "ls *.ts src/*",
])("the plain text %j loses nothing", (text) => {
  expect(shown(text)).toBe(`<p>${text}</p>`);
});

test("a table keeps every cell, and a link's bar divides none", () => {
  expect(jiraToMarkdown("||Page||\n|[Cart|https://example.com]|slow|")).toBe(
    "| Page |  |\n| --- | --- |\n| [Cart](<https://example.com>) | slow |",
  );
});

test("text that is Markdown already stays as it is", () => {
  const text = "# Goal\n\n## Steps\n\n- **Pay** at once";
  expect(jiraToMarkdown(text)).toBe(text);
});
