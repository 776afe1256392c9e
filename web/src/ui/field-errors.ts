import { t } from "i18next";
import { createContext } from "react";

/** What is wrong in a form, by the id of each field's control. */
export type ErrorsById = Record<string, string>;

export const FieldErrors = createContext<ErrorsById>({});

/** Throw it from a form's `onSubmit` to put text under fields, as a refusal from the server does. */
export class FieldError extends Error {
  readonly fields: Record<string, string>;

  constructor(name: string, text: string) {
    super(text);
    this.fields = { [name]: text };
  }
}

export function fieldIdOf(element: Element | null): string | undefined {
  return element?.closest<HTMLElement>("[data-field-id]")?.dataset.fieldId;
}

type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

/** The browser's own sentences are in the browser's language, and it takes spaces for a value. */
function faultOf(control: Control): string | undefined {
  const { validity, required, type, value } = control;
  if (validity.valueMissing || (required && type !== "password" && value.trim() === "")) return t("invalid.missing");
  if (validity.customError) return control.validationMessage;
  if (validity.typeMismatch) return t(type === "email" ? "invalid.email" : "invalid.url");
  if (validity.tooShort) return t("invalid.short", { count: (control as HTMLInputElement).minLength });
  return validity.valid ? undefined : t("invalid.other");
}

/** What the form's own controls refuse, before anything is sent. */
export function checkControls(form: HTMLFormElement): ErrorsById {
  const errors: ErrorsById = {};
  for (const control of form.querySelectorAll<Control>(":is(input, textarea, select):enabled")) {
    const [id, fault] = [fieldIdOf(control), faultOf(control)];
    if (id && fault) errors[id] = fault;
  }
  return errors;
}

/** The field for a path such as `criteria[2].description`, or else for the nearest thing that holds it. */
function fieldAt(form: HTMLFormElement, path: string): string | undefined {
  const name = CSS.escape(path);
  const id = fieldIdOf(form.querySelector(`[data-field="${name}"]`) ?? form.querySelector(`[name="${name}"]`));
  const holder = path.replace(/[.[][^.[]*$/, "");
  return id ?? (holder === path ? undefined : fieldAt(form, holder));
}

/** Puts a failure's `fields` at the form's own. `under` is the start of each path that the form's names leave out. */
export function placeErrors(
  form: HTMLFormElement,
  error: Error & { fields?: Record<string, string> },
  under = "",
): { errors: ErrorsById; isWhollyPlaced: boolean } {
  const placed = Object.entries(error.fields ?? {}).map(([path, text]) => {
    const id = fieldAt(form, under && path.startsWith(`${under}.`) ? path.slice(under.length + 1) : path);
    return id && ([id, text] as const);
  });
  return {
    errors: Object.fromEntries(placed.filter((entry) => typeof entry === "object")),
    isWhollyPlaced: placed.length > 0 && placed.every(Boolean),
  };
}
