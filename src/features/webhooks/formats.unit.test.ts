import { validateHeaderValue } from "node:http";
import { expect, test } from "vitest";
import { FORMATS } from "./formats.ts";

const inboxUrl = "https://chorus.example.test/inbox";
const MARKUP = "<!channel> @everyone <@1> <https://a.test|Open> [Open](https://a.test)\r\nClick: 退款 😀\u202e";

function written(format: string, text: string, count = 1) {
  const item = { kind: "question", url: `${inboxUrl}/1`, others: 0, question: { text, options: [text] } };
  const items = Array(count).fill({ ...item, title: text, projectName: text, agentName: text });
  return FORMATS[format].write({ items, inboxUrl });
}

const titleOf = ({ headers }) => Buffer.from(/^=\?UTF-8\?B\?(.*)\?=$/.exec(headers.title)[1], "base64").toString();

test("in Slack, the only markup is Chorus's own link", () => {
  const { body } = written("slack", MARKUP);
  expect(body.match(/<[^>]*>/g)).toEqual([`<${inboxUrl}/1|Question>`]);
  expect(body).not.toMatch(/@\w/);
  const { blocks, mrkdwn } = JSON.parse(body);
  expect([mrkdwn, blocks.map(({ text }) => text.type)]).toEqual([false, ["mrkdwn", "plain_text"]]);
  expect(blocks[1].text.text).toContain("&lt;!channel&gt;");
});

test("in Discord, no mention is allowed and the only markup is Chorus's own", () => {
  const { content, allowed_mentions } = JSON.parse(written("discord", `\\${MARKUP}`).body);
  expect(allowed_mentions).toEqual({ parse: [] });
  const [link, ...rest] = content.replace(/\\./g, "").split(/(?<=\)\*\*)|\n> /);
  expect(link).toBe(`**[Question](<${inboxUrl}/1>)**`);
  expect(rest).toHaveLength(2);
  expect(rest.join("")).not.toMatch(/[<[(\n]|@\w|:\/\//);
});

test("in ntfy, a title of any language or with line breaks is one valid header", () => {
  const payload = written("ntfy", MARKUP);
  validateHeaderValue("title", payload.headers.title);
  expect(titleOf(payload)).toBe(`Question: ${MARKUP.replace("\r\n", " ").replace("\u202e", "")}`);
  expect(payload.headers.click).toBe(`${inboxUrl}/1`);
});

test.each(["a", "😀", "&", "*", "@"])(
  "a burst of long texts of %s fits each service, and the rest are counted",
  (unit) => {
    const [slack, discord, ntfy] = ["slack", "discord", "ntfy"].map((format) =>
      written(format, unit.repeat(1000), 300),
    );
    const { blocks } = JSON.parse(slack.body);
    expect(blocks.length).toBeLessThanOrEqual(50);
    expect(Math.max(...blocks.map(({ text }) => text.text.length))).toBeLessThanOrEqual(3000);
    expect(JSON.parse(discord.body).content.length).toBeLessThanOrEqual(2000);
    expect(Buffer.byteLength(ntfy.body)).toBeLessThanOrEqual(4096);
    expect(titleOf(ntfy)).toBe("300 items need you in Chorus");
    for (const { body } of [slack, discord, ntfy])
      expect(body.match(/Question/g).length + Number(/(\d+) more in the Inbox/.exec(body)[1])).toBe(300);
  },
);
