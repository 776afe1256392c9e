/** An agent's key and its reviewer's, as one text to paste. */

export interface Keys {
  key: string;
  reviewerKey?: string;
}

/** No key holds it, and a shell reads it as a plain character. */
const JOINT = "+";

export function joinKeys({ key, reviewerKey }: Keys): string {
  return reviewerKey ? key + JOINT + reviewerKey : key;
}

/** It does not check that the parts are keys. */
export function splitKeys(text: string): Keys {
  const at = text.indexOf(JOINT);
  return at < 0 ? { key: text } : { key: text.slice(0, at), reviewerKey: text.slice(at + JOINT.length) };
}
