// Scripts run this once for each call, and every module that it loads adds to that time.
import { type ConnectionFlags, resolveConnection } from "../client/connection.ts";
import { ClientError } from "../client/errors.ts";
import { callTool } from "../client/tools.ts";

interface CallFlags extends ConnectionFlags {
  arg?: string[];
  argFile?: string[];
  argsFile?: string;
}

function print(text: string): void {
  // A reader that has seen enough, such as `head`, is no failure.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
  process.stdout.write(text);
}

function splitPair(option: string, pair: string): [string, string] {
  const at = pair.indexOf("=");
  if (at < 1)
    throw new ClientError(`${option} takes an argument's name, "=" and a value, as in ${option} content=notes.md.`);
  return [pair.slice(0, at), pair.slice(at + 1)];
}

function parseObject(text: string, source: string): object {
  if (!text.trimStart().startsWith("{"))
    throw new ClientError(`${source} must be a JSON object, as in {"taskUuid": "..."}.`);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new ClientError(`${source} is not valid JSON: ${(error as Error).message}`);
  }
}

async function readText(path: string, options?: { keepBom: boolean }): Promise<string> {
  return (await import("../client/text-file.ts")).readText(path, options);
}

/** Values stay text: the server reads a number, list or object from its JSON text wherever a tool wants one. */
async function gatherArguments(
  json: string | undefined,
  { arg = [], argFile = [], argsFile }: CallFlags,
): Promise<object> {
  const values = arg.map((pair) => splitPair("--arg", pair));
  const files = argFile.map((pair) => splitPair("--arg-file", pair));
  const names = [...values, ...files].map(([name]) => name);
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated) throw new ClientError(`The argument ${repeated} is given twice. Give it once; write a list as JSON.`);
  if (json !== undefined && argsFile)
    throw new ClientError("Give the arguments as JSON or with --args-file, not both.");
  if ([argsFile, ...files.map(([, path]) => path)].filter((path) => path === "-").length > 1)
    throw new ClientError('Standard input can be read once. Use "-" for one file only.');

  const base = argsFile ? parseObject(await readText(argsFile), argsFile) : parseObject(json ?? "{}", "The argument");
  for (const [name, path] of files) values.push([name, await readText(path, { keepBom: true })]);
  return { ...base, ...Object.fromEntries(values) };
}

/** `chorus mcp call` */
export async function call(tool: string, json: string | undefined, flags: CallFlags): Promise<void> {
  if (!/^[\w.-]+$/.test(tool)) throw new ClientError("The tool's name comes first. chorus mcp list shows them all.");
  const connection = resolveConnection(flags);
  const text = await callTool(connection, tool, await gatherArguments(json, flags));
  print(process.stdout.isTTY ? `${text}\n` : text);
}
