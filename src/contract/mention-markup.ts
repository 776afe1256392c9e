/** `@[Name](user:<uuid>)`, giving the name, the type and the uuid. A name stops at the next `@[`, which keeps a search linear. */
export const MENTION = /@\[((?:(?!@\[)[^\]\n])*)\]\((user|agent):([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\)/gi;

/** The text with each mention shown as `@Name`. */
export function withoutMentionMarkup(text: string): string {
  return text.replace(MENTION, "@$1");
}
