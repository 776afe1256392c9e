import { z } from "zod";
import { asUuid } from "../../core/fields.ts";

export const recordUuid = z.string().overwrite(asUuid);

/** A date from another machine's clock, or from none, could lie where PostgreSQL or a list's order cannot take it. */
export const pastTime = z.iso
  .datetime({ offset: true, abort: true })
  .overwrite((time) => new Date(Math.min(Math.max(Date.parse(time), 0), Date.now())).toISOString());
