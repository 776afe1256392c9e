import { z } from "zod";
import { operation } from "../../core/operation.ts";

export const listActors = operation({
  route: "GET /actors",
  description: "Every user and agent of the company, removed ones too, so that a mention can show a present name.",
  permission: "people",
  effect: "read",
  input: z.object({}),
  run: async ({ db }) => ({
    actors: await db.selectFrom("actors").select(["type", "uuid", "name"]).orderBy("seq").execute(),
  }),
});
