import { join, resolve } from "node:path";

/** The absolute path for one that may start with `~`, which no shell expands in an .env file or a service definition. */
export function expandPath(path: string, home: string): string {
  return /^~($|[/\\])/.test(path) ? join(home, path.slice(1)) : resolve(path);
}
