import { clip, codePointLength, ELLIPSIS } from "../../contract/text.ts";

/** GitHub's limit, which is the lower, in characters. */
const MAX_BODY = 65_536;

const START = "<!-- Chorus rewrites what follows at each push. -->";
const END = "<!-- End of Chorus's part. -->";
const OWN_PART = RegExp(`^${START}$.*?^${END}$`, "ms");

/** A pull request's body with Chorus's part replaced, or added. What people wrote around it stays. */
export function withOwnPart(body: string, own: string): string {
  const part = OWN_PART.exec(body);
  const before = part ? body.slice(0, part.index) : body && `${body}\n\n`;
  const after = part ? body.slice(part.index + part[0].length) : "";
  const around = (text: string): string => `${before}${START}\n\n${text}\n\n${END}${after}`;
  const room = MAX_BODY - codePointLength(around(""));
  return room < ELLIPSIS.length ? body : around(clip(own, room));
}
