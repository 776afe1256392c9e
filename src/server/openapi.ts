import { z } from "zod";
import { type Operation, routeOf } from "../core/operation.ts";
import { VERSION } from "../version.ts";
import { COOKIE, loginInput } from "./auth.ts";
import { CATALOGUE } from "./catalogue.ts";
import { type PlainSchema, plainSchema } from "./schemas.ts";

/** Who may call an operation, in words. */
export function accessOf({ permission }: Pick<Operation, "permission">): string {
  if (permission === null) return "any caller";
  if (permission === "people") return "people only";
  return typeof permission === "string" ? permission : "read on the target's resource";
}

const object = (properties: Record<string, object>, required = Object.keys(properties)): object => ({
  type: "object",
  properties,
  required,
});
const jsonOf = (schema: object): object => ({ "application/json": { schema } });
const ref = (name: string): object => ({ $ref: `#/components/schemas/${name}` });
const count = { type: "integer" };

const COMPONENTS = {
  securitySchemes: {
    apiKey: { type: "http", scheme: "bearer" },
    session: { type: "apiKey", in: "cookie", name: COOKIE },
  },
  schemas: {
    Result: object({ success: { const: true }, data: { type: "object" } }),
    Page: object({
      success: { const: true },
      data: { type: "array", items: { type: "object" } },
      meta: object({ page: count, pageSize: count, total: count }),
    }),
    Failure: object({
      success: { const: false },
      error: object({ code: { type: "string" }, message: { type: "string" }, details: { type: "object" } }, [
        "code",
        "message",
      ]),
    }),
  },
};

const IDEMPOTENCY_KEY = {
  name: "Idempotency-Key",
  in: "header",
  description: "A repeat with the same key within 24 hours gets the first result and causes nothing new.",
  schema: { type: "string", maxLength: 128 },
};

type Described = Pick<Operation, "route" | "description" | "permission" | "input" | "list" | "tool">;

function describe(operationId: string, operation: Described): object {
  const { method, path } = routeOf(operation);
  const { properties = {}, required = [] } = plainSchema(operation.input, "openapi");
  const placeOf = (name: string): string => {
    if (path.split("/").includes(`:${name}`)) return "path";
    return method === "GET" || method === "DELETE" ? "query" : "body";
  };
  const fields = Object.entries(properties).filter(([name]) => name !== "requestId");
  const inBody = fields.filter(([name]) => placeOf(name) === "body");
  const parameter = ([name, schema]: [string, PlainSchema]): object => ({
    name,
    in: placeOf(name),
    required: required.includes(name),
    schema,
  });
  const body = object(
    Object.fromEntries(inBody),
    required.filter((name) => placeOf(name) === "body"),
  );

  return {
    operationId,
    summary: operation.description,
    description: `Access: ${accessOf(operation)}.${operation.tool ? ` Over MCP: ${operation.tool}.` : ""}`,
    parameters: [
      ...fields.filter((field) => !inBody.includes(field)).map(parameter),
      ...(method === "GET" ? [] : [IDEMPOTENCY_KEY]),
    ],
    requestBody: inBody.length > 0 ? { content: jsonOf(body) } : undefined,
    responses: {
      200: { description: "Done.", content: jsonOf(ref(operation.list ? "Page" : "Result")) },
      default: { description: "Refused; nothing has changed.", content: jsonOf(ref("Failure")) },
    },
  };
}

function withoutSignIn(
  name: string,
  route: Operation["route"],
  description: string,
  input: z.ZodObject = z.object({}),
): [Operation["route"], object] {
  return [route, { ...describe(name, { route, description, input, permission: null }), parameters: [], security: [] }];
}

export function openApiDocument(): object {
  const health = { 200: { description: "The database answers." }, 503: { description: "It does not." } };
  const described: [Operation["route"], object][] = [
    [
      "GET /health",
      {
        operationId: "getHealth",
        summary: "Whether the server can reach its database.",
        security: [],
        responses: health,
      },
    ],
    withoutSignIn(
      "signIn",
      "POST /auth/default-login",
      "Sign in with a password, which sets the session cookie.",
      loginInput,
    ),
    withoutSignIn("signOut", "POST /auth/logout", "End the session of the cookie."),
    ...CATALOGUE.map(([name, operation]): [Operation["route"], object] => [operation.route, describe(name, operation)]),
  ];

  const paths: Record<string, Record<string, object>> = {};
  for (const [route, description] of described) {
    const { method, path } = routeOf({ route });
    const template = `/api${path.replace(/:(\w+)/g, "{$1}")}`;
    paths[template] = { ...paths[template], [method.toLowerCase()]: description };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Chorus", version: VERSION },
    security: [{ apiKey: [] }, { session: [] }],
    paths,
    components: COMPONENTS,
  };
}
