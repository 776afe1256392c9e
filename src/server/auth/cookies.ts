import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import type { CookieOptions } from "hono/utils/cookie";
import { SIGN_IN_SECONDS } from "../../features/accounts/credentials.ts";
import { ADMIN_SIGN_IN_SECONDS } from "../../features/accounts/super-admin.ts";
import type { AppOptions, Request } from "../http/exchange.ts";

type Site = Pick<AppOptions, "publicUrl">;

interface Cookie {
  name: string;
  read(c: Request): string | undefined;
  write(c: Request, site: Site, value: string): void;
  /** Returns the value that it had. */
  clear(c: Request, site: Site): string | undefined;
}

function cookie(name: string, path: string, maxAge: number): Cookie {
  const attributes = ({ publicUrl }: Site): CookieOptions => ({
    path,
    httpOnly: true,
    sameSite: "Lax",
    secure: publicUrl?.protocol === "https:",
  });
  return {
    name,
    read: (c) => getCookie(c, name),
    write: (c, site, value) => setCookie(c, name, value, { ...attributes(site), maxAge }),
    clear: (c, site) => deleteCookie(c, name, attributes(site)),
  };
}

export const sessionCookie = cookie("chorus-session", "/", SIGN_IN_SECONDS);
export const adminCookie = cookie("chorus-admin", "/api/admin", ADMIN_SIGN_IN_SECONDS);
/** Ties a single sign-on under way to the browser that started it, so that any replica can finish it. */
export const ssoCookie = cookie("chorus-sso", "/api/auth/oidc", 15 * 60);
