import { expect, test } from "vitest";
import { isStale, subjectOf } from "./staleness.ts";

const HERE = "project-here";
const ELSEWHERE = "project-elsewhere";

function read(name: string, input: object | null, data?: object) {
  return { queryKey: [name, input], state: { data } };
}

function change(entityType, entityUuid = "another", projectUuid: string | null = null) {
  return [{ entityType, entityUuid, projectUuid }];
}

const named = (uuid: string) => ({ uuid, name: "A name" });

const TASK = {
  project: named(HERE),
  proposalUuid: "proposal",
  createdBy: named("creator"),
  assignee: { ...named("assignee"), assignedBy: named("assigner") },
  references: [{ createdBy: named("linker") }],
};
const task = read("getTask", { taskUuid: "task" }, TASK);

const COMMENTS = { rows: [{ author: named("author"), authorOwner: named("owner") }] };
const comments = read("listComments", { targetType: "task", targetUuid: "task" }, COMMENTS);

test("a comment list follows its target, and no other task", () => {
  expect(isStale(comments, change("task", "task", HERE))).toBe(true);
  expect(isStale(comments, change("task", "another", HERE))).toBe(false);
  expect(isStale(comments, change("agent"))).toBe(false);
});

test("a kind counts within the project that the input or the result names", () => {
  for (const one of [task, read("getTaskTotals", { projectUuid: HERE }, { totals: [] })]) {
    expect(isStale(one, change("task", "another", HERE))).toBe(true);
    expect(isStale(one, change("task", "another", ELSEWHERE))).toBe(false);
    expect(isStale(one, change("document", "another", HERE))).toBe(false);
  }
});

test("a kind that belongs to no project counts in each", () => {
  expect(isStale(task, change("session"))).toBe(true);
});

test("a read of several projects is not narrowed to that of its first row", () => {
  const inbox = read("getInbox", {}, { rows: [{ entityUuid: "task", projectUuid: HERE }] });
  expect(isStale(inbox, change("task", "another", ELSEWHERE))).toBe(true);
});

test("until its result names a project, a read follows its kinds everywhere", () => {
  const loading = read("getTask", { taskUuid: "task" });
  expect(isStale(loading, change("task", "another", ELSEWHERE))).toBe(true);
  expect(isStale(loading, change("idea", "another", ELSEWHERE))).toBe(false);
});

test("a move or a deletion, which announces only the project, reaches the records in it", () => {
  const document = read("getDocument", { documentUuid: "document" }, { project: named(HERE) });
  for (const one of [task, document, read("listDocuments", { projectUuid: HERE })]) {
    expect(isStale(one, change("project", HERE, HERE))).toBe(true);
    expect(isStale(one, change("project", ELSEWHERE, ELSEWHERE))).toBe(false);
  }
});

test("an idea follows a proposal and a report that have moved to another project", () => {
  const proposals = [{ uuid: "proposal", projectUuid: ELSEWHERE }];
  const idea = read("getIdea", { ideaUuid: "idea" }, { ...TASK, proposals, reports: [{ uuid: "report" }] });
  expect(isStale(idea, change("proposal", "proposal", ELSEWHERE))).toBe(true);
  expect(isStale(idea, change("document", "report", ELSEWHERE))).toBe(true);
  expect(isStale(idea, change("project", ELSEWHERE, ELSEWHERE))).toBe(true);
  expect(isStale(idea, change("proposal", "another", ELSEWHERE))).toBe(false);
});

test("a read follows the people and agents that it names, and no others", () => {
  for (const uuid of ["creator", "assignee", "assigner", "linker"])
    expect(isStale(task, change("agent", uuid)), uuid).toBe(true);
  for (const uuid of ["author", "owner"]) expect(isStale(comments, change("user", uuid)), uuid).toBe(true);
  expect(isStale(task, change("agent"))).toBe(false);
});

test("every page of a list counts", () => {
  const later = { rows: [{ author: named("late author"), authorOwner: null }] };
  const pages = read("listComments", { targetUuid: "task" }, { pages: [COMMENTS, later] });
  expect(isStale(pages, change("agent", "author"))).toBe(true);
  expect(isStale(pages, change("agent", "late author"))).toBe(true);
});

test("a uuid that someone wrote in a text means nothing", () => {
  const uuid = "0b5c1a52-7c1e-4d8a-9f3b-2e6d4c8a1f07";
  const content = `See ${uuid}`;
  const document = read("getDocument", { documentUuid: "document" }, { project: named(HERE), content });
  expect(isStale(document, change("task", uuid, HERE))).toBe(false);
});

test("output reaches its own turn and conversation, and other news of agents every read of their work", () => {
  const output = read("getTurnOutput", { turnUuid: "turn" }, { entries: [] });
  const turns = read("listTurns", { conversationUuid: "conversation" }, { rows: [] });
  const desks = read("listDesks", { projectUuid: HERE }, { desks: [{ conversationUuid: "conversation" }] });
  const staleAfter = (changes) => [output, turns, desks, task].filter((one) => isStale(one, changes));
  expect(staleAfter([{ entityUuid: "turn" }, { entityUuid: "conversation" }])).toEqual([output, turns]);
  expect(staleAfter([{ entityType: "missed_output" }])).toEqual([output]);
  expect(staleAfter([{ entityType: "own_agents" }])).toEqual([output, turns, desks]);
});

test("a read that waits for its input, and a query that is no read, are about nothing", () => {
  expect(subjectOf(comments.queryKey)).toBe("task");
  for (const one of [read("listComments", null), read("findWorkspaces", { email: "task" }, {})]) {
    expect(subjectOf(one.queryKey)).toBeUndefined();
    expect(isStale(one, change("task", "task", HERE))).toBe(false);
  }
});
