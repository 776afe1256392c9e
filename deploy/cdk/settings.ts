import { hashAdminPassword } from "../../src/server/auth/admin-password.ts";

export interface Settings {
  stackName: string;
  certificateArn: string;
  /** The certificate's, since a load balancer can use no other region's. */
  region: string;
  /** Without one, Chorus answers to the load balancer's name, which no certificate covers. */
  domain: string | undefined;
  superAdmin: {
    email: string;
    /** Undefined when it comes as a parameter of the stack, and so stays out of the template. */
    passwordHash: string | undefined;
    /** A task reads its secrets only as it starts, so a new value here replaces the tasks. */
    passwordSetAt: string;
  };
}

const CERTIFICATE_ARN = /^arn:aws[a-z-]*:acm:([a-z\d-]+):\d{12}:certificate\/[\w-]+$/;

/** Throws for a context value that is missing or malformed, and names it. */
export async function readSettings(context: (key: string) => unknown): Promise<Settings> {
  function read(key: string, pattern: RegExp, expected: string, fallback = ""): string {
    const value = String(context(key) ?? "").trim() || fallback;
    if (pattern.test(value)) return value;
    throw new Error(`The context value ${key} must be ${expected}. Run ./install.sh, or pass --context ${key}=...`);
  }

  const certificateArn = read("acmCertificateArn", CERTIFICATE_ARN, "the ARN of an ACM certificate");
  const password = context("superAdminPassword");
  const setAt = password ? new Date().toISOString() : "never";
  return {
    stackName: read("stackName", /^[a-z][a-z\d-]*$/i, "a name of letters, digits and hyphens", "Chorus"),
    certificateArn,
    region: certificateArn.replace(CERTIFICATE_ARN, "$1"),
    domain:
      read("customDomain", /^([a-z\d-]+(\.[a-z\d-]+)+)?$/i, "a name such as chorus.example.com").toLowerCase() ||
      undefined,
    superAdmin: {
      email: read("superAdminEmail", /^[^\s@]+@[^\s@]+$/, "an email address"),
      passwordHash: password ? await hashAdminPassword(String(password)) : undefined,
      passwordSetAt: String(context("superAdminPasswordSetAt") ?? setAt),
    },
  };
}
