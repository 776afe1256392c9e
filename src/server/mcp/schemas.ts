import { z } from "zod";

/** The part of JSON Schema that every agent client and model API accepts: one type per property, and no references. */
export interface PlainSchema {
  type?: string | string[];
  description?: string;
  enum?: string[];
  default?: unknown;
  items?: PlainSchema;
  properties?: Record<string, PlainSchema>;
  required?: string[];
  format?: string;
  maxLength?: number;
  maxItems?: number;
}

/** "tool" leaves out what only costs a model tokens, and what some clients would strip or reject. */
export type Audience = "tool" | "openapi";

/** A field's layers from the outside in, such as optional, then nullable, then string. */
function layersOf(schema: z.core.$ZodType): z.core.$ZodType[] {
  const shownAs = z.globalRegistry.get(schema)?.shownAs;
  if (shownAs instanceof z.ZodType) return layersOf(shownAs);
  const isWrapper =
    schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodNullable;
  return isWrapper ? [schema, ...layersOf(schema.unwrap())] : [schema];
}

export function metadataOf(schema: z.core.$ZodType): Record<string, unknown> {
  return layersOf(schema).reduceRight((inner, layer) => Object.assign(inner, z.globalRegistry.get(layer)), {});
}

function shapeOf(schema: unknown, audience: Audience): PlainSchema {
  if (schema instanceof z.ZodEnum) return { type: "string", enum: schema.options.map(String) };
  if (schema instanceof z.ZodArray) return { type: "array", items: plainSchema(schema.element, audience) };
  if (schema instanceof z.ZodNumber) return { type: schema.isInt && audience === "openapi" ? "integer" : "number" };
  if (schema instanceof z.ZodBoolean) return { type: "boolean" };
  if (!(schema instanceof z.ZodObject)) return { type: "string" };

  const fields = Object.entries<z.core.$ZodType>(schema.shape).filter(
    ([, field]) => audience === "openapi" || !metadataOf(field).unlisted,
  );
  const required = fields
    .filter(([, field]) => !(field instanceof z.ZodOptional || field instanceof z.ZodDefault))
    .map(([name]) => name);
  return {
    type: "object",
    properties: Object.fromEntries(fields.map(([name, field]) => [name, plainSchema(field, audience)])),
    required: required.length > 0 ? required : undefined,
  };
}

function keyHintFor({ entity, unknownKey }: Record<string, unknown>): string | undefined {
  if (!unknownKey) return undefined;
  return entity === "Project" ? "A uuid, or a prefix such as SHOP." : "A uuid, or a key such as SHOP-42.";
}

export function plainSchema(schema: z.core.$ZodType, audience: Audience): PlainSchema {
  const layers = layersOf(schema);
  const { description, format, maxLength, maxItems } = metadataOf(schema) as PlainSchema;
  const plain = {
    ...shapeOf(layers.at(-1), audience),
    description,
    default: layers.find((layer) => layer instanceof z.ZodDefault)?.def.defaultValue,
  };
  if (audience === "tool") return plain;
  const nullable = layers.some((layer) => layer instanceof z.ZodNullable);
  const type = nullable ? [String(plain.type), "null"] : plain.type;
  const explained = [description, keyHintFor(metadataOf(schema))].filter(Boolean).join(" ") || undefined;
  return { ...plain, type, description: explained, format, maxLength, maxItems };
}
