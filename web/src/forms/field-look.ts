/** How a conflict over a field is shown. */
export interface FieldLook<Value> {
  label: string;
  /** Text of many lines, in which two people's changes can be merged. A list can always be merged. */
  isProse?: boolean;
  /** Words for a value that is no text of the person's, or for one item of a list. */
  describe?(value: Value extends (infer Item)[] ? Item : Exclude<Value, "">): string;
}

export type FieldLooks<Values> = { [Name in keyof Values]-?: FieldLook<Values[Name]> };
