import { sql } from "kysely";
import { ChorusError, conflict, forbidden } from "../../core/errors.ts";
import type { Context } from "../../core/operation.ts";
import type { Store } from "../../core/transaction.ts";
import { now } from "../../db/sql.ts";
import type { Db, RowOf } from "../../db/tables.ts";
import { startSignIn } from "./credentials.ts";
import { accountsIn, memberChanged, writeInCompany } from "./membership.ts";
import type { Identity, Provider } from "./oidc.ts";
import { createUser } from "./users.ts";

/** Who an identity provider's people are here. The protocol is in oidc.ts. */

/** A company as the picker shows it. */
export interface Workspace {
  uuid: string;
  name: string;
  issuerHost?: string;
}

type SsoCompany = Provider & Pick<RowOf<"companies">, "uuid" | "name" | "emailDomains">;

export function workspaceOf({ uuid, name, oidcIssuer }: Workspace & Partial<Provider>): Workspace {
  return { uuid, name, issuerHost: oidcIssuer && new URL(oidcIssuer).host };
}

function domainOf(email: string): string {
  return email.slice(email.lastIndexOf("@") + 1);
}

function ssoCompanies(db: Db) {
  return db
    .selectFrom("companies")
    .select(["uuid", "name", "emailDomains", "oidcIssuer", "oidcClientId"])
    .where("oidcEnabled", "=", true)
    .$narrowType<Provider>();
}

export async function anyCompanyHasSso(db: Db): Promise<boolean> {
  return (await ssoCompanies(db).limit(1).executeTakeFirst()) !== undefined;
}

/** Anyone may ask, so companies without single sign-on stay unnamed: only a password reveals those. */
export async function ssoWorkspacesFor(db: Db, email: string): Promise<Workspace[]> {
  const ofUser = db.selectFrom("users").select("companyUuid").where("email", "=", email);
  const companies = await ssoCompanies(db)
    .where((eb) => eb.or([sql<boolean>`${domainOf(email)} = any("emailDomains")`, eb("uuid", "in", ofUser)]))
    .orderBy("name")
    .execute();
  return companies.map(workspaceOf);
}

export async function findSsoCompany(db: Db, uuid: string): Promise<SsoCompany> {
  const company = await ssoCompanies(db).where("uuid", "=", uuid).executeTakeFirst();
  if (company) return company;
  throw new ChorusError(
    "NOT_FOUND",
    { id: "no_sso" },
    "That workspace has no single sign-on. Sign in with a password.",
  );
}

/**
 * Returns the token of a new session. `signedInAs` is the user whose session the browser already has:
 * a member of this company is connecting their own account, and never ends up in another.
 */
export async function signInWithIdentity(
  store: Store,
  company: SsoCompany,
  identity: Identity,
  signedInAs: string | undefined,
): Promise<string> {
  const userUuid = await writeInCompany(store, company.uuid, async (context) => {
    const accounts = accountsIn(context.db);
    const known = await accounts
      .where((eb) => eb.and({ oidcIssuer: company.oidcIssuer, oidcSubject: identity.subject }))
      .executeTakeFirst();
    const own = signedInAs && (await accounts.where("users.uuid", "=", signedInAs).executeTakeFirst());
    const theirs = known?.email ?? identity.email;
    if (own && theirs && theirs !== own.email) {
      throw conflict(
        { id: "sso_other_account", email: own.email, providerEmail: theirs },
        `You are signed in here as ${own.email}, but at the provider as ${theirs}. Switch accounts there, or sign out here.`,
      );
    }
    if (known?.disabledAt) throw disabledIn(company);
    return known?.uuid ?? admit(context, company, identity, signedInAs);
  });
  return startSignIn(store.db, userUuid);
}

function disabledIn({ name }: SsoCompany): ChorusError {
  return forbidden(
    { id: "account_disabled", workspace: name },
    `Your account in ${name} is disabled. Ask its admin to enable it.`,
  );
}

/** An email alone never opens an existing account: its owner has to be signed in to it as well. */
async function admit(
  context: Context,
  company: SsoCompany,
  { subject, email, name }: Identity,
  signedInAs: string | undefined,
): Promise<string> {
  const { db } = context;
  if (!email)
    throw forbidden(
      { id: "sso_email_unverified" },
      "Your identity provider has not verified your email. Verify it there, and try again.",
    );
  const link = { oidcIssuer: company.oidcIssuer, oidcSubject: subject };

  const member = await accountsIn(db).where("email", "=", email).executeTakeFirst();
  if (member?.disabledAt) throw disabledIn(company);
  if (member && member.uuid !== signedInAs) {
    throw conflict(
      { id: "sso_not_connected", email, workspace: company.name },
      `${email} already has an account in ${company.name}. Sign in with its password and connect single sign-on in Settings. An admin can reset the password.`,
    );
  }
  if (member) {
    await db.updateTable("users").set(link).where("uuid", "=", member.uuid).execute();
    memberChanged(context, member.uuid);
    return member.uuid;
  }

  if (!company.emailDomains.includes(domainOf(email)))
    throw forbidden(
      { id: "sso_foreign_domain", email, workspace: company.name },
      `${email} is not in a domain of ${company.name}. Use another account, or ask for an invitation.`,
    );
  const invitation = await db
    .deleteFrom("invitations")
    .where("email", "=", email)
    .where("expiresAt", ">", now)
    .returning("isAdmin")
    .executeTakeFirst();
  const isAdmin = invitation?.isAdmin ?? false;
  const uuid = await createUser(db, { ...link, email, name: name || email, isAdmin });
  memberChanged(context, uuid, "created");
  return uuid;
}
