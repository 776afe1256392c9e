import { codePointLength } from "../../contract/text.ts";
import { nonBlank, otherwise, textUpTo } from "../../core/fields.ts";
import { MAX_PASSWORD_LENGTH, MIN_PASSWORD_LENGTH } from "./secrets.ts";
import { isEmail, normalEmail } from "./users.ts";

export const MAX_NAME_LENGTH = 100;

export const displayName = nonBlank(textUpTo(MAX_NAME_LENGTH)).trim();

/** What someone typed to sign in. It is not judged, so that every failure gets the same answer. */
export const givenEmail = textUpTo(320).overwrite(normalEmail);
export const givenPassword = textUpTo(MAX_PASSWORD_LENGTH);

export const emailAddress = givenEmail.refine(
  isEmail,
  otherwise({ id: "not_an_email" }, "must be an email address, such as name@example.com"),
);

export const newPassword = givenPassword.refine(
  (text) => codePointLength(text) >= MIN_PASSWORD_LENGTH,
  otherwise({ id: "too_short", limit: MIN_PASSWORD_LENGTH }, `must have at least ${MIN_PASSWORD_LENGTH} characters`),
);
