import { StartupError } from "../../startup-error.ts";

// Reading one flag or variable.

export type Environment = Record<string, string | undefined>;

/** A value, with the name that the operator gave it under. */
export interface Setting {
  name: string;
  value: string;
}

export function flag(name: string, value: string | undefined): Setting | undefined {
  if (value?.trim() === "") throw new StartupError(`${name} is empty. Give it a value, or leave it out.`);
  return value === undefined ? undefined : { name, value };
}

export function variable(env: Environment, name: string): Setting | undefined {
  const value = env[name]?.trim();
  return value ? { name, value } : undefined;
}

export function refuse({ name, value }: Setting, expected: string): never {
  throw new StartupError(`${name} must be ${expected}, not "${value}".`);
}

export function toPort(setting: Setting): number {
  const port = Number(setting.value);
  return /^\d+$/.test(setting.value) && port <= 65535 ? port : refuse(setting, "a port number from 0 to 65535");
}

export function toBoolean(setting: Setting): boolean {
  if (/^(true|1|yes|on)$/i.test(setting.value)) return true;
  return /^(false|0|no|off)$/i.test(setting.value) ? false : refuse(setting, "true or false");
}
