import { dictionary, fold } from "../words.ts";

/**
 * The names of each field's column, in the languages that Jira exports. If a file has several of one field's names, the
 * earliest here stands for the field and the others are details. Only links and comments are gathered from them all.
 */
const NAMES = {
  title: `title, task title, issue title, summary, task name, card name, subject, task, name, story, user story, issue,
    item, work item, ticket, to do, Titel, Zusammenfassung, Aufgabe, titre, résumé, tâche, título, resumen, tarea,
    resumo, tarefa, titolo, riepilogo, samenvatting, tytuł, podsumowanie, заголовок, тема, резюме, название, задача,
    タイトル, 要約, 件名, タスク名, タスク, 标题, 標題, 概要, 摘要, 任务名称, 任务, 제목, 요약, nom, nombre, nome, 名称`,
  id: `issue key, work item key, Vorgangsschlüssel, clé de ticket, clé du ticket, clé de la demande, clave de incidencia,
    clave de la incidencia, clave de actividad, chave da item, chave do item, chave do problema, chiave ticket,
    issuecode, klucz zgłoszenia, ключ проблемы, ключ задачи, ключ запроса, 課題キー, 问题关键字, 事务密钥, 事务关键字,
    議題索引鍵, 이슈 키, key, Schlüssel, clé, clave, chave, ключ, キー, 关键字, 키, identifier, IID, ID, task ID, card ID,
    ticket ID, story ID, number, issue number, 编号, 番号`,
  // Jira's links may name an issue by this number, and a file that was written for Jira has no keys yet.
  serial: `issue id, work item id, Vorgangs-ID, ID de ticket, ID du ticket, ID de la incidencia, ID da item, ID do item,
    идентификатор проблемы, идентификатор задачи, 課題ID, 问题ID, 事务ID, 이슈 ID`,
  epicName: "epic name, Epic-Name, nom de l'epic, nombre de épica, エピック名",
  description: `description, task description, card description, body, details, content, notes, Beschreibung,
    descripción, descrição, descrizione, beschrijving, omschrijving, opis, описание, 説明, 詳細, 描述, 说明, 설명`,
  status: `status, state, current state, list name, statut, état, estado, situação, stato, статус, состояние, ステータス, 状態, 状态,
    狀態, 상태`,
  category: `status category, Statuskategorie, catégorie d'état, categoría de estado, categoria do status,
    категория статуса, ステータスカテゴリ, ステータスカテゴリー, 状态类别, 상태 범주`,
  resolution: `resolution, state reason, Lösung, resolución, resolução, risoluzione, oplossing, rozwiązanie, решение,
    резолюция, 解決状況, 解决结果, 解决方案, 해결책, 해결`,
  started: "started",
  completed: "completed, done, complete, completed at, completed on, finished, closed at, closed at (UTC), 完了, 完成",
  canceled: "canceled, cancelled, canceled at, cancelled at",
  archived: "archived, archived at",
  priority: `priority, prio, Priorität, priorité, prioridad, prioridade, priorità, prioriteit, priorytet, приоритет,
    優先度, 优先级, 優先順序, 우선 순위`,
  agentHours: "agent hours",
  criteria: `acceptance criteria, criteria, AC, Akzeptanzkriterien, critères d'acceptation, criterios de aceptación,
    critérios de aceitação, critérios de aceite, критерии приемки, 受け入れ基準, 受け入れ条件, 验收标准, 인수 조건`,
  dependsOn: `depends on, blocked by, is blocked by, blocked by (dependencies), dependencies, dependency, deps,
    predecessors, prerequisites, abhängig von, blockiert durch, dépend de, bloqué par, depende de, bloqueado por,
    зависит от, 依存, 依赖, 前置任务`,
  blocks: "blocks, blocking, blocking (dependencies), successors, blockiert, bloque, bloquea, bloqueia, блокирует",
  parent: `parent key, parent IID, parent, parent id, parent issue, parent task, parent item, übergeordneter Schlüssel,
    übergeordnet, übergeordnete ID, clé parent, ID parent, clave principal, principal, chave pai, pai, ID do pai,
    родитель, родительская задача, 親キー, 親, 親ID, 父级, 父项, 父任务, 상위 키, 상위, 상위 항목, epic link, parent link,
    Epic-Verknüpfung, lien d'epic, lien d'épopée, enlace de epic, enlace de épica, link do épico, ссылка на эпик,
    エピックリンク, 史诗链接, 에픽 링크`,
  url: "URL, web URL, HTML URL, issue URL, card URL, permalink, link",
  created: `created, created at, created on, created date, date created, erstellt, création, creada, creado, criado,
    создано, 作成日, 创建日期, 已创建, 만듦`,
  comment: `comment, comments, Kommentar, Kommentare, commentaire, commentaires, comentario, comentarios, comentar,
    commento, opmerking, komentarz, комментарий, комментарии, コメント, 评论, 評論, 댓글`,
};

export type Field = keyof typeof NAMES;

export interface Column {
  /** What a detail from it is called. */
  name: string;
  field?: Field | "leftOut" | "unclearLink";
  /** Lower for a better name of its field. */
  rank: number;
}

const FIELDS = new Map(
  Object.entries(NAMES).flatMap(([field, names]) =>
    names.split(",").map((name, rank) => [fold(name), { field: field as Field, rank }] as const),
  ),
);

const GATHERED: readonly Column["field"][] = ["dependsOn", "blocks", "parent", "comment", "leftOut", "unclearLink"];

/** What a tracker keeps for its own use, or repeats about the project on every row. */
const trackersOwn = dictionary({
  yes: `UUID, project ID, project milestone ID, time in status (minutes), project key, project type, project lead,
    project lead id, project description, project url, assignee id, reporter id, creator id, watchers id, last viewed,
    status category changed, work ratio, rank, issue color, epic color, epic colour, development,
    Projektschlüssel, Projekttyp, Projektleiter, ID des Projektleiters, Projektbeschreibung, ID der zugewiesenen Person,
    ID des Autors, Ersteller-ID, ID des Beobachters, zuletzt angezeigt`,
});

const QUALIFIED = /^(.+?) ?[(（](.+)[)）]$/;
const CUSTOM_FIELD =
  /custom|benutzerdefiniert|personn?ali[sz]|aangepast|пользовательск|カスタム|自定义|自訂|사용자 ?(?:정의|지정)/i;
const INWARD = /inward|eingehend|innen|entrant|entrada|intern|adentro|входящ|内部|内向|向内|내부|안쪽/i;
const OUTWARD = /outward|ausgehend|außen|sortant|saliente|sa[lí]i?da|extern|afuera|исходящ|外部|外向|向外|외부|바깥/i;
const linkType = dictionary({
  blocks: "blocks, blocker, blockiert, bloque, bloquea, bloqueia, blocca, блокирует, ブロック, 阻塞, 阻止, 차단",
});
/** Each Jira site defines for itself which way such a link points. */
const MAY_BLOCK = /depend|block|gantt|prerequisite|finish|preced/i;

function columnNamed(header: string): Column {
  const known = FIELDS.get(fold(header));
  if (known) return { name: header, ...known };
  const [, kind = "", inner = ""] = QUALIFIED.exec(header) ?? [];
  if (CUSTOM_FIELD.test(kind)) {
    const custom = columnNamed(inner);
    const isOurs = custom.field && ["criteria", "parent", "epicName", "leftOut"].includes(custom.field);
    return isOurs ? custom : { name: inner, rank: 0 };
  }
  const side = INWARD.test(kind) ? "dependsOn" : OUTWARD.test(kind) ? "blocks" : undefined;
  if (linkType(inner)) return { name: header, field: side ?? "unclearLink", rank: 0 };
  if (side && MAY_BLOCK.test(inner)) return { name: header, field: "unclearLink", rank: 0 };
  return { name: header, field: trackersOwn(header) ? "leftOut" : undefined, rank: 0 };
}

export function columnsOf(header: readonly string[]): Column[] {
  const columns = header.map((name, index) => columnNamed(name || `Column ${index + 1}`));
  const isOutranked = ({ field, rank }: Column) =>
    rank > 0 && !GATHERED.includes(field) && columns.some((other) => other.field === field && other.rank < rank);
  return columns.map((column) =>
    isOutranked(column) ? { ...column, field: column.field === "id" ? "serial" : undefined } : column,
  );
}

export function fieldsNamedIn(cells: readonly string[]): Set<Field> {
  return new Set(cells.flatMap((cell) => FIELDS.get(fold(cell))?.field ?? []));
}

const JIRA_KEY_NAMES = NAMES.id.split(",").findIndex((name) => name.trim() === "key");

/** "csv" is any other program, or a person. */
export type Writer = "jira" | "linear" | "chorus" | "csv";

/** Tells who wrote a header by columns that the others do not have. */
export function writerOf(header: readonly string[]): Writer {
  const names = new Set(header.map(fold));
  const has = (...all: string[]) => all.every((name) => names.has(fold(name)));
  const hasJiraKey = header.some((name) => {
    const known = FIELDS.get(fold(name));
    return known?.field === "id" && known.rank < JIRA_KEY_NAMES;
  });
  if (hasJiraKey || has("Summary", "Issue Type") || has("Summary", "Work Type")) return "jira";
  if (has("Key", "Title", "Agent hours")) return "chorus";
  const isLinear = has("ID", "Title") && (has("Cycle Number") || has("Parent issue") || has("Team", "Canceled"));
  return isLinear ? "linear" : "csv";
}
