import type { Connection } from "./connection.ts";
import { Refusal } from "./errors.ts";
import { rest } from "./rest.ts";

export interface Identity {
  uuid: string;
  name: string;
  workspaceName: string;
  permissions: string[];
}

/** Checks a key. Unlike a check-in, this marks no notification read and greets nobody. */
export async function whoAmI(connection: Connection): Promise<Identity> {
  const { uuid, name, workspaceName, permissions } = await rest<Identity>(connection, "GET", "/auth/me");
  return { uuid, name, workspaceName, permissions };
}

/** Undefined if the server refuses the key. */
export function holderOf(connection: Connection): Promise<Identity | undefined> {
  return whoAmI(connection).catch((error) => {
    if (error instanceof Refusal && error.code === "UNAUTHORIZED") return undefined;
    throw error;
  });
}
