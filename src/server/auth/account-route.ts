import type { z } from "zod";
import type { Operation } from "../../core/operation.ts";
import type { AppOptions, Request } from "../http/exchange.ts";

/**
 * A route that cannot be an operation, because it comes before there is a caller, stands outside every company,
 * or handles the session itself. Its handler and its OpenAPI entry both derive from this.
 */
export interface AccountRoute<Input extends z.ZodObject = z.ZodObject, Result extends object = object>
  extends Pick<Operation<Input>, "route" | "description" | "input" | "list"> {
  access: "anyone" | "people" | "super admin";
  run(c: Request, options: AppOptions, input: z.output<Input>): Promise<Result>;
}

export function accountRoute<Input extends z.ZodObject, Result extends object>(
  definition: AccountRoute<Input, Result>,
): AccountRoute<Input, Result> {
  return definition;
}
