/** The names of files, as git and diff write them in a diff's headers. */

const ESCAPED: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const QUOTED = /^"((?:[^"\\]|\\.)*)"/;
/** `a/` and `b/`, or what `diff.mnemonicPrefix` puts in their place. */
const GIT_PREFIX = /^[abciow12]\//;

/** Git puts an unusual name in quotes, and writes its bytes as C does. After a plain name, a tab starts the date. */
export function readPath(written: string): string {
  const quoted = QUOTED.exec(written)?.[1];
  if (quoted === undefined) return written.replace(/\t.*/, "");
  return quoted.replace(/(?:\\[0-3][0-7]{2})+|\\(.)/g, (octals, letter?: string) => {
    if (letter) return ESCAPED[letter] ?? letter;
    const bytes = octals.split("\\").slice(1);
    return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => Number.parseInt(byte, 8)));
  });
}

/** Nothing marks where the first name ends. Unless the file was renamed, the second is the same again. */
function splitNames(names: string): [string, string] {
  const middle = (names.length - 1) / 2;
  const [first, second] = [names.slice(0, middle), names.slice(middle + 1)];
  if (names[middle] === " " && first.slice(2) === second.slice(2)) return [first, second];
  const end = QUOTED.exec(names)?.[0].length ?? names.search(/ "?b\/| "/);
  return end < 0 ? [names, names] : [names.slice(0, end), names.slice(end + 1)];
}

/** The path in a `diff --git` line, given what follows those words. */
export function readGitPath(names: string): { path: string; prefix: RegExp | undefined } {
  const [before = "", after = ""] = splitNames(names).map(readPath);
  // Under `diff.noprefix` the two are equal, and a leading `a/` is a folder.
  const prefix = before === after ? undefined : GIT_PREFIX;
  return { path: prefix ? after.replace(prefix, "") : after, prefix };
}

export function fileNameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

const LOCK_FILE =
  /(?:\.lockb?|\.lockfile|[-.]lock\.(?:json|ya?ml|hcl)|^npm-shrinkwrap\.json|^go\.(?:work\.)?sum|^Package\.resolved)$/;
const GENERATED_NAME =
  /\.min\.(?:js|css)$|\.(?:js|css)\.map$|\.pb\.(?:go|cc|h)$|_pb2(?:_grpc)?\.pyi?$|\.(?:gen|generated)\.\w+$|\.g\.dart$/;

/**
 * Whether a program wrote the file. Only its name decides: a remark such as "generated, do not edit" is the word of
 * the agent whose work is being judged.
 */
export function machineKindOf(path: string): "lock" | "generated" | undefined {
  const name = fileNameOf(path);
  if (LOCK_FILE.test(name)) return "lock";
  return GENERATED_NAME.test(name) || /(?:^|\/)__generated__\//.test(path) ? "generated" : undefined;
}
