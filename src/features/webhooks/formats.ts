import { INBOX_LABELS } from "../../contract/inbox-labels.ts";
import { keyedTitle } from "../../contract/keys.ts";
import { oneLine } from "../../contract/names.ts";
import { clip } from "../../contract/text.ts";
import type { WebhookFormat } from "../../contract/webhooks.ts";
import type { Message, SentItem } from "./messages.ts";
import type { Payload } from "./post.ts";

/** A message as each service takes it. Users' and agents' text is never markup in any of them. */

const JSON_TYPE = { "content-type": "application/json" };

/** More than a person reads on a phone. The rest are counted. */
const MAX_LISTED = 10;

const DISCORD_CHARACTERS = 2000;
const DISCORD_SUPPRESS_EMBEDS = 4;
/** ntfy turns a body over 4,096 bytes into an attachment, and a phone's push carries the title and link in as many. */
const NTFY_BYTES = 2500;
/** Slack takes 50 blocks of 3,000 characters, which the lengths below keep to, but refuses a very large whole. */
const SLACK_CHARACTERS = 12_000;

/** One item, or a note in its place. `label` and `url` are Chorus's own words, and the rest is anyone's text. */
interface Entry {
  label: string;
  url: string;
  title: string;
  detail: string;
}

interface Digest {
  headline: string;
  /** Where a tap on the whole message leads. */
  url: string;
  entries: Entry[];
}

function entryOf(item: SentItem): Entry {
  const { kind, url, entityKey: key, title, projectName, agentName, question, explanation, others } = item;
  const where = [projectName, agentName ?? ""].map((name) => clip(oneLine(name), 40)).filter(Boolean);
  const why = question ? [question.text, question.options.join(" / ")].filter(Boolean).join(" Options: ") : explanation;
  const alike = others > 0 ? ` (and ${others} more like it)` : "";
  return {
    label: INBOX_LABELS[kind],
    url,
    title: clip(oneLine(keyedTitle({ key, title })), 120) + alike,
    detail: [where.join(", "), clip(oneLine(why ?? ""), 300)].filter(Boolean).join(": "),
  };
}

function digestOf({ items, inboxUrl: url }: Message, listed: number): Digest {
  const entries = items.slice(0, listed).map(entryOf);
  if (items.length > listed)
    entries.push({ label: `${items.length - listed} more in the Inbox`, url, title: "", detail: "" });
  if (items.length > 1) return { headline: `${items.length} items need you in Chorus`, url, entries };

  const [
    only = { label: "Test", url, title: "This webhook works", detail: "What needs you in Chorus will arrive here." },
  ] = entries;
  return { headline: `${only.label}: ${only.title}`, url: only.url, entries: [only] };
}

/** Lists as many items as fit. One always does. */
function fitted(message: Message, write: (digest: Digest) => Payload, fits: (body: string) => boolean): Payload {
  for (let listed = MAX_LISTED; ; listed--) {
    const payload = write(digestOf(message, listed));
    if (listed === 1 || fits(payload.body)) return payload;
  }
}

/** Mattermost and others that take Slack's format ping on a bare @channel. A zero-width space ends that. */
function withoutPings(text: string): string {
  return text.replaceAll("@", "@\u200b");
}

function forSlack(text: string): string {
  return withoutPings(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function slack({ headline, entries }: Digest): Payload {
  const blocks = entries.flatMap(({ label, url, title, detail }) => {
    const link = { type: "mrkdwn", verbatim: true, text: `*<${url}|${label}>*` };
    const words = { type: "plain_text", emoji: false, text: forSlack(`${title}\n${detail}`.trim()) };
    return (words.text ? [link, words] : [link]).map((text) => ({ type: "section", text }));
  });
  const message = { text: forSlack(headline), mrkdwn: false, unfurl_links: false, unfurl_media: false, blocks };
  return { headers: JSON_TYPE, body: JSON.stringify(message) };
}

/** The colon is among them because a bare address becomes a link. */
function forDiscord(text: string): string {
  return withoutPings(text).replace(/[\\*_~`|<>[\]()#:-]/g, "\\$&");
}

function discord({ entries }: Digest): Payload {
  const lines = entries.flatMap(({ label, url, title, detail }) => [
    `**[${label}](<${url}>)** ${forDiscord(title)}`.trim(),
    ...(detail ? [`> ${forDiscord(detail)}`] : []),
  ]);
  const message = { content: lines.join("\n"), allowed_mentions: { parse: [] }, flags: DISCORD_SUPPRESS_EMBEDS };
  return { headers: JSON_TYPE, body: JSON.stringify(message) };
}

function ntfy({ headline, url, entries }: Digest): Payload {
  const paragraphs = entries.map(({ label, title, detail }) =>
    entries.length === 1 ? detail : title ? `${label}: ${title}\n${detail}` : label,
  );
  // RFC 2047, which ntfy decodes: a header cannot carry other text than ASCII.
  const title = `=?UTF-8?B?${Buffer.from(headline).toString("base64")}?=`;
  return { headers: { "content-type": "text/plain; charset=utf-8", title, click: url }, body: paragraphs.join("\n\n") };
}

function standard({ items, inboxUrl }: Message): Payload {
  const type = items.length > 0 ? "inbox.items_added" : "webhook.test";
  const event = { type, timestamp: new Date().toISOString(), data: { url: inboxUrl, items } };
  return { headers: JSON_TYPE, body: JSON.stringify(event) };
}

interface Format {
  write(message: Message): Payload;
  /** A larger burst is split. */
  itemsPerMessage: number;
}

function forPeople(write: (digest: Digest) => Payload, fits: (body: string) => boolean): Format {
  return { write: (message) => fitted(message, write, fits), itemsPerMessage: Number.MAX_SAFE_INTEGER };
}

export const FORMATS: Record<WebhookFormat, Format> = {
  standard: { write: standard, itemsPerMessage: 100 },
  slack: forPeople(slack, (body) => body.length <= SLACK_CHARACTERS),
  discord: forPeople(discord, (body) => JSON.parse(body).content.length <= DISCORD_CHARACTERS),
  ntfy: forPeople(ntfy, (body) => Buffer.byteLength(body) <= NTFY_BYTES),
};
