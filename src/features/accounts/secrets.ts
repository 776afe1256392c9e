import { createHash, randomBytes, type ScryptOptions, scrypt, timingSafeEqual } from "node:crypto";
import { promisify } from "node:util";

/** Imports only Node's own modules, because the deployment code makes the super admin's hash with it. */

export const MIN_PASSWORD_LENGTH = 8;
export const MAX_PASSWORD_LENGTH = 1024;

export interface SuperAdmin {
  email: string;
  passwordHash: string;
}

const derive = promisify<string, Buffer, number, ScryptOptions, Buffer>(scrypt);
const COST = { N: 2 ** 14, r: 8, p: 5 };
const KEY_BYTES = 32;

export function randomToken(): string {
  return randomBytes(32).toString("base64url");
}

/** Tokens are random and long, so a fast hash is enough to keep them out of the database. */
export function hashToken(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}

/** `scrypt:N:r:p:salt:key`. It holds no `$`, which shells and compose files would expand. */
export async function hashPassword(password: string, cost = COST): Promise<string> {
  const salt = randomBytes(16);
  const key = await derive(password.normalize("NFKC"), salt, KEY_BYTES, cost);
  return ["scrypt", cost.N, cost.r, cost.p, salt.toString("base64url"), key.toString("base64url")].join(":");
}

export function isPasswordHash(text: string): boolean {
  return /^scrypt(:[1-9]\d*){3}:[\w-]{22}:[\w-]{43}$/.test(text);
}

export async function passwordMatches(password: string, hash: string): Promise<boolean> {
  const [, N, r, p, salt = "", key = ""] = hash.split(":");
  const cost = { N: Number(N), r: Number(r), p: Number(p) };
  const given = await derive(password.normalize("NFKC"), Buffer.from(salt, "base64url"), KEY_BYTES, cost);
  return timingSafeEqual(given, Buffer.from(key, "base64url"));
}
