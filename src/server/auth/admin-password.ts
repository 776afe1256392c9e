import { hashPassword, MAX_PASSWORD_LENGTH, MIN_PASSWORD_LENGTH } from "../../features/accounts/secrets.ts";
import { StartupError } from "../../startup-error.ts";

// For `chorus hash-password` and the AWS stack, which installs none of the server's libraries.

export function problemWith(password: string): string | undefined {
  const { length } = [...password];
  if (length < MIN_PASSWORD_LENGTH || length > MAX_PASSWORD_LENGTH)
    return `The super admin's password must have ${MIN_PASSWORD_LENGTH} to ${MAX_PASSWORD_LENGTH} characters.`;
  return /[\r\n]/.test(password) ? "The super admin's password must be one line." : undefined;
}

export async function hashAdminPassword(password: string): Promise<string> {
  const problem = problemWith(password);
  if (problem) throw new StartupError(problem);
  return hashPassword(password);
}
