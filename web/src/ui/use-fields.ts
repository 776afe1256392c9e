import { useFormState } from "./stored-state.ts";

interface Fields<Values> {
  values: Values;
  /** Only what the person changed. */
  edits: Partial<Values>;
  set(change: Partial<Values>): void;
  reset(): void;
  /** The props of an Input, Textarea or Select for a field that holds text. */
  bind<Name extends keyof Values>(
    name: Name,
  ): { value: Values[Name]; onChange(event: { target: { value: string } }): void };
}

/**
 * A form's state as edits over `base`. When the base changes live, untouched fields follow it and typed ones stay.
 * With `keptAs`, which names the form and its record, the edits outlast an ended sign-in. A form that holds a
 * password has none.
 */
export function useFields<Values extends object>(base: Values, keptAs?: string): Fields<Values> {
  const [edits, setEdits] = useFormState<Partial<Values>>(keptAs, {});
  const values = { ...base, ...edits };
  const set = (change: Partial<Values>): void => setEdits((earlier) => ({ ...earlier, ...change }));
  return {
    values,
    edits,
    set,
    reset: () => setEdits({}),
    bind: (name) => ({
      value: values[name],
      onChange: ({ target }) => set({ [name]: target.value } as Partial<Values>),
    }),
  };
}
