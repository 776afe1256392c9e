import { type ConnectionFlags, resolveConnection } from "../client/connection.ts";
import { whoAmI } from "../client/identity.ts";
import { listTools } from "../client/tools.ts";

/** `chorus mcp list` */
export async function list(flags: ConnectionFlags): Promise<void> {
  const lines = (await listTools(resolveConnection(flags))).map(({ name, description, inputSchema }) => {
    const { properties = {}, required = [] } = inputSchema;
    const args = Object.keys(properties).map((arg) => (required.includes(arg) ? arg : `${arg}?`));
    return `${name}\t{${args.join(", ")}}\t${description}`;
  });
  console.log(lines.join("\n"));
}

/** `chorus mcp whoami` */
export async function whoami(flags: ConnectionFlags): Promise<void> {
  const connection = resolveConnection(flags);
  console.log(JSON.stringify({ ...(await whoAmI(connection)), url: connection.url }));
}
