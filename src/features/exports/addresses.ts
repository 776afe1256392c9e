import { MENTION } from "../../contract/mention-markup.ts";

/** A person whom single sign-on gave no name is named by their email address. An export keeps only its first half. */
export function withoutAddress(name: string): string {
  return name.replace(/(?<=\S)@[^\s@.]+\.[^\s@>)]+/g, "");
}

/** The same for the names in the mentions of every text in `rows`. */
export function withoutMentionedAddresses<Rows>(rows: Rows): Rows {
  const mend = (text: string): string =>
    text.replace(MENTION, (_, name, type, uuid) => `@[${withoutAddress(name)}](${type}:${uuid})`);
  return JSON.parse(JSON.stringify(rows, (_, value) => (typeof value === "string" ? mend(value) : value)));
}
