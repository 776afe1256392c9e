import { randomUUID } from "node:crypto";
import type { ImportApi } from "../../backlogs/upload.ts";
import type { Connection } from "../../client/connection.ts";
import { Unreachable } from "../../client/errors.ts";
import { rest } from "../../client/rest.ts";

/** The import's operations over REST. `verifier` holds task:admin, which done and closed items take. */
export function importApi(connection: Connection, verifier: Connection = connection): ImportApi {
  /** A call whose answer was lost is made once more, so that the command can say whether the import happened. */
  function post<Data>(path: string, fields: object, as = connection): Promise<Data> {
    const body = { ...fields, requestId: randomUUID() };
    const send = (): Promise<Data> => rest<Data>(as, "POST", path, { body });
    return send().catch((error: unknown) => (error instanceof Unreachable ? send() : Promise.reject(error)));
  }

  return {
    listImportedItems: ({ projectUuid, ...query }) =>
      rest(connection, "GET", `/projects/${encodeURIComponent(projectUuid)}/imported-items`, { query }),
    startImport: ({ projectUuid, ...fields }) => post(`/projects/${encodeURIComponent(projectUuid)}/imports`, fields),
    allowFinishedItems: ({ importUuid }) => post(`/imports/${importUuid}/allow-finished`, {}, verifier),
    addToImport: ({ importUuid, ...batch }) => post(`/imports/${importUuid}/batches`, batch),
    finishImport: ({ importUuid, ...fields }) => post(`/imports/${importUuid}/finish`, fields),
    abandonImport: ({ importUuid }) => rest(connection, "DELETE", `/imports/${importUuid}`),
  };
}
