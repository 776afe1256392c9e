import type { BacklogItem, Detail } from "./backlog.ts";
import { commentOf, labelOf, plainText, UnreadFields } from "./fields.ts";
import { Findings } from "./findings.ts";
import { paragraphs, titled } from "./markdown-lines.ts";
import { criteriaIn, splitCriteria } from "./sections.ts";
import type { Reader } from "./source-file.ts";

const NOISE = `contenthash sourcerepo compactionlevel compactedat compactedatcommit originalsize dependencycount
  dependentcount commentcount closedbysession leaseexpiresat heartbeatat leasegrantednode revision`.split(/\s+/);

/** Beads also stores its agents' mail and state as issues. */
const NOT_WORK = ["tombstone", "pinned", "message", "event", "agent", "role", "rig"];

/** Beads has one status for finished and abandoned work. "Duplicate detection added" is of the first sort. */
const GIVEN_UP =
  /^(duplicate|dupe?|won['’]?t ?(fix|do)|not planned|cancell?ed|obsolete|superseded|invalid|(not|no longer) needed)($|\s*[.,:;(—–]| -| (of|by|as|because)\b)/i;

/** What a record is, if it is no piece of work. */
function otherThanWork(fields: UnreadFields): string | undefined {
  const [type = "", ...sorts] = ["type", "status", "issuetype"].map((key) => plainText(fields.peek(key)).toLowerCase());
  if (type && !fields.has("title")) return type;
  if (fields.peek("istemplate") === true) return "template";
  return (
    ["ephemeral", "pinned"].find((key) => fields.peek(key) === true) ?? sorts.find((one) => NOT_WORK.includes(one))
  );
}

function linksOf(
  fields: UnreadFields,
  details: Detail[],
  findings: Findings,
): Pick<BacklogItem, "dependsOn" | "parent"> {
  const dependsOn: string[] = [];
  let parent = fields.text("parent") || undefined;
  for (const record of fields.list("dependencies")) {
    // `bd show --json` gives the other issue in the place of a link.
    const link = new UnreadFields(record);
    const other = link.text("dependsonid") || link.text("id") || plainText(record);
    const type = (link.text("dependencytype") || link.text("type") || "blocks").toLowerCase();
    if (type === "blocks") dependsOn.push(other);
    else if (type === "parent-child" && (parent ?? other) === other) parent = other;
    else {
      details.push([labelOf(type), other]);
      findings.count("link_does_not_block", { type });
    }
  }
  return { dependsOn, parent };
}

function itemOf(fields: UnreadFields, position: number, findings: Findings): BacklogItem {
  const details: Detail[] = [];
  const id = fields.text("id");
  // `bd export` marks each line with its sort of record.
  if (fields.peek("type") === "issue") fields.take("type");
  const word = fields.text("status");
  const status = findings.status(word, details, word === "hooked" ? "open" : undefined);
  const priority = findings.priority(fields.text("priority").replace(/^[0-4]$/, "P$&"), details);
  const { description, criteria } = splitCriteria(fields.text("description"));
  const links = linksOf(fields, details, findings);
  const isGivenUp =
    GIVEN_UP.test(plainText(fields.peek("closereason"))) || details.some(([name]) => name === "Duplicates");
  return {
    id: id || `line ${position}`,
    ...(!id && { isPosition: true }),
    title: fields.text("title"),
    description: paragraphs(
      description,
      titled("Design", fields.text("design")),
      titled("Notes", fields.text("notes")),
    ),
    status: status === "done" && isGivenUp ? "closed" : status,
    priority,
    criteria: [...fields.list("acceptancecriteria").flatMap((one) => criteriaIn(plainText(one))), ...criteria],
    comments: fields.list("comments").map(commentOf),
    ...links,
    url: /^https?:\/\/\S+$/.test(plainText(fields.peek("externalref"))) ? fields.text("externalref") : undefined,
    createdAt: fields.instant("createdat"),
    details: [...details, ...fields.details(NOISE)],
  };
}

/** Older repositories count their issues. In newer ones, an id that is all digits is a hash like the others. */
function numbered(items: BacklogItem[]): BacklogItem[] {
  if (!items.every(({ id }) => /-[1-9]\d*(\.\d+)*$/.test(id))) return items;
  return items.map((item) => ({ ...item, number: Number(/-(\d+)$/.exec(item.id)?.[1]) || undefined }));
}

export const beadsReader: Reader = {
  kind: "beads",
  syntax: "json",
  recognises: ({ records }) =>
    records.some(({ value }) => {
      const fields = new UnreadFields(value);
      // GitHub's node ids start with I_, and may hold a hyphen too.
      const hasId = /^(?!I_)\S+-[a-z\d.]+$/i.test(plainText(fields.peek("id")));
      return hasId && fields.has("title") && !fields.has("number", "state", "body", "url");
    }),
  read(files) {
    const findings = new Findings();
    const items = files.flatMap(({ path, records }) =>
      records.flatMap(({ position, value }) => {
        const fields = new UnreadFields(value);
        const sort = otherThanWork(fields);
        if (sort) findings.add("not_work", { item: plainText(fields.peek("id")) || `${path}:${position}`, sort });
        else if (!fields.has("id", "title")) findings.add("record_skipped", { file: path, position });
        else return itemOf(fields, position, findings);
        return [];
      }),
    );
    return { items: numbered(items), remarks: findings.remarks() };
  },
};
