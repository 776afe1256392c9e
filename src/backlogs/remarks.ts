/**
 * All that an import says about a file, as a remark in its summary or as its reason to refuse. The command prints these
 * sentences, and the web app translates them. Each `{{name}}` is filled from the remark's `values`.
 */
export const SENTENCES = {
  too_many_items: "It has {{found}} items, and one import takes at most {{limit}}. Split it into several files.",
} as const;

export interface Remark {
  id: keyof typeof SENTENCES;
  values: Record<string, string | number>;
}

export function remark(id: Remark["id"], values: Remark["values"] = {}): Remark {
  return { id, values };
}

export function sentenceOf({ id, values }: Remark): string {
  return SENTENCES[id].replace(/\{\{(\w+)\}\}/g, (_, name: string) => values[name]?.toLocaleString("en") ?? "");
}

/** The backlog cannot be imported as it is. The sentence names the cause and the remedy. */
export class BacklogError extends Error {
  readonly remark: Remark;

  constructor(id: Remark["id"], values?: Remark["values"]) {
    super(sentenceOf(remark(id, values)));
    this.remark = remark(id, values);
  }
}
