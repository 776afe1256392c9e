import { lazy, type ReactNode, Suspense } from "react";
import { pick } from "../../../src/contract/collections.ts";
import { isSameValue } from "../../../src/contract/same-value.ts";
import { type Fields, useFields } from "../ui/use-fields.ts";
import type { FieldLook, FieldLooks } from "./field-look.ts";

const Conflict = lazy(() => import("./conflict.tsx"));

const OVERLAP_MARK = /^(<{7}|>{7}) /m;

export interface Edit<Values> extends Fields<Values> {
  /** For the write's `expected`: the server refuses it if one of these fields holds something else by then. */
  expected: Partial<Values>;
  /** Shown while someone else has changed a field that the person has edited too. Nothing may be saved until it goes. */
  conflict: ReactNode;
}

/** `useFields` for a record that others can change too. `record` must be live, and name its fields as the write does. */
export function useEdit<Values extends object>(
  record: Values,
  keptAs: string,
  looks: FieldLooks<Values>,
): Edit<Values> {
  const fields = useFields(record, keptAs);
  const { edits, before, overlaps = [] } = fields;
  const edited = Object.keys(edits) as (keyof Values & string)[];
  const overtaken = edited.filter((name) => ![before[name], edits[name]].some((own) => isSameValue(own, record[name])));
  const hasOverlap = edited.some((name) => overlaps.includes(name) && OVERLAP_MARK.test(String(edits[name])));
  return {
    ...fields,
    expected: pick(record, ...edited) as Partial<Values>,
    conflict: (overtaken.length > 0 || hasOverlap) && (
      <Suspense>
        <Conflict
          overtaken={overtaken.map((name) => ({
            name,
            look: looks[name] as FieldLook<unknown>,
            before: before[name],
            mine: edits[name],
            theirs: record[name],
          }))}
          onSettle={(name, { value, isOverlapping }) =>
            fields.changeSheet((sheet) => ({
              edits: { ...sheet.edits, [name]: value },
              before: { ...sheet.before, [name]: record[name as keyof Values] },
              overlaps: [...(sheet.overlaps ?? []), ...(isOverlapping ? [name] : [])],
            }))
          }
        />
      </Suspense>
    ),
  };
}
