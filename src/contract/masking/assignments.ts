import { NAME_HINT, type Secrecy, secrecyOf } from "./names.ts";
import { isPlainWords, isStandIn, looksGenerated, type Span, spanOf, wordsOf } from "./values.ts";

/** Secrets that are known by the name that they are given to. */

const QUOTE = /\\{0,7}["'`]/.source;

/** What may stand between a name and its value. */
const LINKS = [
  // Kubernetes lists a variable's name and value apart.
  String.raw`(?:${QUOTE})?,?\s{1,40}(?:${QUOTE})?value(?:${QUOTE})?: *`,
  // A declaration with a type.
  String.raw`: ?[\w&]{1,20} = `,
  // A default: in a shell, and in code.
  String.raw`:-|(?:${QUOTE}[\])])? (?:\|\||\?\?|(?<=\) )or) (?=${QUOTE})`,
  String.raw`(?:${QUOTE}\]?)?[ \t]{0,40}(?:=>|[:?]?=(?![=~])|:(?!:))[ \t]{0,40}`,
  // Two arguments of a call.
  `${QUOTE}, ?(?=${QUOTE})`,
  // An XML element, a flag, or a line of SQL or of a Dockerfile.
  ">| ",
];
const NAME = new RegExp(String.raw`(?<![\w-])(?<name>[\w-]+)(?=(?<link>${LINKS.join("|")}))`, "g");

/** It closes as it opened, with as many backslashes as it is deep in JSON strings. A line may be cut before that. */
const QUOTED = /[br]?(?<quote>\\{0,7}(?:"""|["'`]))(?<value>.*?)(?:(?<!\\)\k<quote>|$)/dmy;
/** The limit on `=` and `:` keeps a long chain of assignments from being read once for each of them. */
const BARE = /(?<value>(?:(?:[^\s"'`\\,;&|<>(){}[\]=:]|&(?![\w-]{1,40}=|&))+[=:]{0,2}){1,4})/dy;
const REST_OF_LINE = /[^\s"'`\\]+(?<![,;)])(?= *$)/my;
/** What follows a value that ends its line: nothing, a comment, or the end of the JSON string that holds the line. */
const LINE_END = /^ *(?:$|[\r\n#]|\\*")/;

const KEYWORD =
  /^(?:true|false|yes|no|on|off|null|nil|none|undefined|required|optional|string|str|text|number|int|integer|bool|boolean|bytes|buffer|any|unknown|never|void|object|await|new|function|read|write|inherit|include|omit|same-origin|\w+array)$/i;
const MEMBER = /^[!*&@]?[A-Za-z_$][\w$]*(?:(?:[?!]?\.|::)#?[A-Za-z_$][\w$]*)+[!?]?$/;
const OPERATOR = /[?:*+%^./~&]/;
const ENCODED = /^[\w+/=-]+$/;
const CONSTANT = /^[A-Z]+\d?(?:_[A-Z]+\d?)+$/;

interface Assignment {
  name: string;
  link: string;
  value: string;
  /** A few characters on either side. */
  before: string;
  after: string;
}

function matchAt(pattern: RegExp, text: string, position: number): RegExpExecArray | null {
  pattern.lastIndex = position;
  return pattern.exec(text);
}

/** As in an env file or a shell, where a value needs no quotes. */
function setsVariable({ name, link }: Assignment): boolean {
  return name === name.toUpperCase() && (link === "=" || link === ":-" || link.includes("value"));
}

/** As a whole line of an env, properties or YAML file. Code would indent a lower-case name, or put spaces around `=`. */
function isSettingsLine({ name, link, before, after }: Assignment): boolean {
  const endsLine = LINE_END.test(after);
  if (name === name.toUpperCase()) return endsLine && (link === "=" || link === ": ");
  return endsLine && link === "=" && /(?:^|[\r\n"]|\n )$/.test(before);
}

/** Some links also occur between words that assign nothing. */
function secrecyIn({ name, link, before }: Assignment, secrecy: Secrecy, isQuoted: boolean): Secrecy | undefined {
  if (link === ">") return before.endsWith("<") ? secrecy : undefined;
  if (link === " ") {
    const isSql = isQuoted && name === "PASSWORD";
    return isSql || name.startsWith("--") || /(?:ENV|login \S+|configure set) $/.test(before) ? secrecy : undefined;
  }
  const isTernary = link.endsWith(" : ") && /\? \S*$/.test(before);
  if (!/, ?$/.test(link)) return isTernary ? undefined : secrecy;
  const isArgument = /\(\S+$/.test(before) || name.startsWith("--");
  if (!isArgument) return undefined;
  return secrecy === "sure" ? "likely" : secrecy;
}

/** As in `accessToken: "access_token"`, or `apiKey: "OPENAI_API_KEY"`. */
function namesSecret({ name, value }: Assignment): boolean {
  const own = wordsOf(name).map((word) => word.toLowerCase());
  const plain = value.toLowerCase().replace(/[_-]/g, "");
  return own.join("") === plain || own.includes(plain) || (CONSTANT.test(value) && secrecyOf(value) !== undefined);
}

function fitsSecrecy(assignment: Assignment, secrecy: Secrecy): boolean {
  const { value } = assignment;
  if (secrecy === "sure") return value.length >= 4;
  if (secrecy === "possible") return ENCODED.test(value) && looksGenerated(value, 20);
  return /^[!-~]{8,}$/.test(value) && (setsVariable(assignment) || /\d/.test(value) || looksGenerated(value, 16));
}

function isSecretValue(assignment: Assignment, secrecy: Secrecy): boolean {
  const { value } = assignment;
  return fitsSecrecy(assignment, secrecy) && !isStandIn(value) && !KEYWORD.test(value) && !namesSecret(assignment);
}

/** A label or a message is no secret, and nor is the code between the end of one string and the start of the next. */
function isQuotedLiteral({ value }: Assignment): boolean {
  const isBetweenStrings = /^[\s,;)\]}]|^[+.].*[+.]$/.test(value);
  const isTranslated = /^[^ -~]\D*$/.test(value);
  const isSentence = value.includes(" ") && /[.:?] ?$|[Pp]assword|[Ss]ecret|[Tt]oken|\b[Kk]ey/.test(value);
  return !isBetweenStrings && !isTranslated && !isSentence;
}

/** Without quotes, a value may as well be a type, a variable, a call or the next word of a sentence. */
function isBareLiteral(assignment: Assignment, mayBeCode: boolean): boolean {
  const { link, value, before, after } = assignment;
  const isCalledOrIndexed = /^[([{]|^<(?!\/)/.test(after);
  const isShellCommand = link === "= ";
  if (isCalledOrIndexed || isShellCommand || /^[!*&-]+[A-Za-z_-]+$/.test(value)) return false;
  const isSetting = !mayBeCode && isSettingsLine(assignment);
  // `API_KEY=process.env.API_KEY` reads a secret, and `DB_PASSWORD=Summer.Rain` is one.
  if (MEMBER.test(value)) return isSetting ? !secrecyOf(value) : looksGenerated(value, 32) && !mayBeCode;
  if (isSetting) return true;
  const isExpression =
    isPlainWords(value) || (OPERATOR.test(value) && !(ENCODED.test(value) && looksGenerated(value, 16)));
  if (mayBeCode && isExpression) return false;

  const isInQuery = link === "=" && /[?&;]$/.test(before);
  if (setsVariable(assignment) || isInQuery || link === ">") return true;
  const word = value.replace(/[.:?!]$/, "");
  const isAmongCode = /^(?:[,;)]| [}|&?=+])/.test(after);
  const isSecretsName = /^\w*[a-z]\d?$/i.test(word) && secrecyOf(word) !== undefined;
  if (!isPlainWords(word)) return !(isAmongCode && isSecretsName);
  if (isAmongCode || (isSecretsName && wordsOf(word).length > 1) || word !== value) return false;
  if (link === "=") return true;
  const endsLine = LINE_END.test(after);
  const isDeclared = link.includes("=") && /(?:\.|, |const |let |var )$/.test(before);
  return endsLine && link !== ":" && !isDeclared;
}

/** In an env file, a value runs to the end of its line whatever it holds. */
function restOfLine(text: string, position: number, assignment: Assignment): string {
  if (/\S$/.test(assignment.before) || MEMBER.test(assignment.value)) return "";
  const rest = matchAt(REST_OF_LINE, text, position)?.[0] ?? "";
  const isCall = /[([{]$|[)\]}]/.test(rest);
  return setsVariable(assignment) || (!isCall && isSettingsLine({ ...assignment, after: "" })) ? rest : "";
}

/** With `mayBeCode`, what could be an expression is read as one: `password: hunter` is then no line of YAML. */
export function* assignedSecrets(text: string, mayBeCode: boolean): Generator<Span> {
  if (!NAME_HINT.test(text)) return;
  for (const { index, groups } of text.matchAll(NAME)) {
    const { name = "", link = "" } = groups ?? {};
    const named = secrecyOf(name);
    if (!named) continue;
    const position = index + name.length + link.length;
    const quoted = matchAt(QUOTED, text, position);
    const match = quoted ?? matchAt(BARE, text, position);
    if (!match) continue;

    const [start, end] = spanOf(match);
    const before = text.slice(Math.max(0, index - 40), index);
    const assignment = { name, link, value: text.slice(start, end), before, after: text.slice(end, end + 40) };
    const secrecy = secrecyIn(assignment, named, quoted !== null);
    if (!secrecy) continue;
    const isLiteral = quoted ? isQuotedLiteral : isBareLiteral;
    if (isSecretValue(assignment, secrecy) && isLiteral(assignment, mayBeCode)) yield [start, end];

    const rest = quoted || mayBeCode ? "" : restOfLine(text, start, assignment);
    if (rest.length > end - start && isSecretValue({ ...assignment, value: rest }, secrecy))
      yield [start, start + rest.length];
  }
}
