const MASK = "[masked]";

/** Each pattern's first group stays. Every one is linear in the text. */
const SECRETS = [
  /(cho_)[\w-]{16,}/g,
  /\b(sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|AIza)[\w-]{20,}/g,
  /\b(AKIA|ASIA)[A-Z0-9]{16}\b/g,
  /(\bBearer |\bAuthorization: Basic )[\w.~+/=-]{16,}/gi,
  /(:\/\/[^\s:/@]{0,100}:)[^\s/@]{1,200}(?=@)/g,
  /((?:KEY|TOKEN|SECRET|PASSWORD)(?:=(?:\\?["'])?|\\?": ?\\?"))(?![$[])[^\s"'\\]{8,}/g,
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)[\s\S]*?(?=-----END |$)/g,
];

/** Hides Chorus's keys and the common shapes of other secrets. It cannot know them all. */
export function maskKeys(text: string): string {
  return SECRETS.reduce((masked, secret) => masked.replace(secret, `$1${MASK}`), text);
}
