import { chmod } from "node:fs/promises";
import { type Plan, planText, writeText } from "./files.ts";

/** Values need no quotes. Undefined removes a variable, and `unlessSet` leaves the user's own value. */
export type Variables = Record<string, string | undefined | { unlessSet: string }>;

/** Keeps the other lines, and an `export` or a comment on ours. */
export function planEnv(file: string, variables: Variables): Promise<Plan> {
  return planText(file, (saved) =>
    Object.entries(variables).reduce((text, [name, wanted]) => {
      const line = new RegExp(
        `^([ \\t]*(?:export[ \\t]+)?${name}[ \\t]*=)(?:[ \\t]*(?:".*?"|'.*?'|[^\\s#]\\S*))?(.*\\n?)`,
        "gm",
      );
      const value = typeof wanted === "object" ? wanted.unlessSet : wanted;
      if (value === undefined) return text.replace(line, "");
      if (text.search(line) === -1) return `${text.replace(/[^\n]$/, "$&\n")}${name}=${value}\n`;
      return typeof wanted === "object" ? text : text.replace(line, (_, start, rest) => `${start}${value}${rest}`);
    }, saved),
  );
}

/** The file holds a key, so only its owner may read it. */
export async function saveEnv({ file, text, isChange }: Plan): Promise<string> {
  if (isChange) await writeText(file, text, { secret: true });
  else await chmod(file, 0o600);
  return file;
}
