import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import type { Answer, Request } from "./github-mock.ts";

/**
 * OpenAPI 3.0's schema as JSON Schema, with every object closed, so that a misspelt field is a fault.
 * If `isPartial`, fields may be left out.
 */
function closed(schema, isPartial: boolean, resolve) {
  const { nullable, properties, items, required, type, enum: values, allOf, anyOf, oneOf } = resolve(schema);
  const inner = (part) => closed(part, isPartial, resolve);
  const choices = anyOf ?? oneOf;
  const own = {
    ...(type && { type }),
    ...(values && { enum: values }),
    ...(items && { items: inner(items) }),
    ...(allOf && { allOf: allOf.map(inner) }),
    ...(choices && { anyOf: choices.map(inner) }),
    ...(required && !isPartial && { required }),
    ...(properties && {
      properties: Object.fromEntries(Object.entries(properties).map(([name, part]) => [name, inner(part)])),
      additionalProperties: false,
    }),
  };
  return nullable ? { anyOf: [{ type: "null" }, own] } : own;
}

/** One of the descriptions that GitHub publishes, such as `api.github.com`. */
export function describedApi(name: string) {
  const file = new URL(`node_modules/@octokit/openapi/generated/${name}.json`, import.meta.url);
  const description = JSON.parse(readFileSync(file, "utf8"));
  const resolve = (node) =>
    node?.$ref
      ? node.$ref
          .split("/")
          .slice(1)
          .reduce((at, key) => at[key], description)
      : node;
  const ajv = new Ajv({ strict: false });
  const validators = new Map();

  function faultsOf(value: unknown, schema: object, isPartial = false): string[] {
    if (!validators.has(schema)) validators.set(schema, ajv.compile(closed(schema, isPartial, resolve)));
    const validate = validators.get(schema);
    return validate(value) ? [] : [ajv.errorsText(validate.errors)];
  }

  /** A literal segment wins over a parameter. */
  function find({ method, path }: Request) {
    const [found] = Object.entries(description.paths)
      .map(([template, methods]) => ({
        operation: methods[method.toLowerCase()],
        match: RegExp(
          `^${template.replace(/\{([\w-]+)\}/g, (_, name) => `(?<${name.replaceAll("-", "_")}>[^/]+)`)}$`,
        ).exec(path),
      }))
      .filter(({ operation, match }) => operation && match)
      .sort((a, b) => a.match.length - b.match.length);
    if (!found) throw new Error(`${name} has no ${method} ${path}`);
    return { ...found.operation, inPath: found.match.groups ?? {} };
  }

  const contentOf = (request: Request, status: number) =>
    resolve(find(request).responses[status])?.content?.["application/json"];

  return {
    operationOf: (request: Request): string => find(request).operationId,

    faultsInRequest(request: Request): string[] {
      const { parameters = [], requestBody, deprecated, inPath } = find(request);
      const declared = parameters.map(resolve);
      const given = { ...inPath, ...Object.fromEntries(request.query) };
      const bodySchema = requestBody?.content["application/json"].schema;
      return [
        ...(deprecated ? ["It is deprecated."] : []),
        ...declared
          .filter(({ name, required }) => required && !(name in given))
          .map(({ name }) => `${name} is missing.`),
        ...Object.entries(given).flatMap(([name, value]) => {
          const schema = declared.find((parameter) => parameter.name === name)?.schema;
          if (!schema) return `${name} is unknown.`;
          return faultsOf(schema.type === "integer" ? Number(value) : value, schema);
        }),
        ...(bodySchema ? faultsOf(request.body, bodySchema) : request.body ? ["It takes no body."] : []),
      ];
    },

    faultsInAnswer(request: Request, { status, json }: Answer): string[] {
      const content = contentOf(request, status);
      return content ? faultsOf(json, content.schema, true) : [`It never answers ${status}.`];
    },

    /** The whole reply that the description gives as its first example. */
    exampleFor(request: Request): Answer {
      const status = request.method === "POST" ? 201 : 200;
      return { status, json: structuredClone(resolve(Object.values(contentOf(request, status).examples)[0]).value) };
    },
  };
}
