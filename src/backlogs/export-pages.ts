import { groupBy } from "../contract/collections.ts";
import type { ExportedLists, ExportedProject, ExportPage, ListName, PagedRecords } from "../contract/project-export.ts";
import type { TargetType } from "../contract/vocabulary.ts";

/** The server's operations of these names, as the command and the web app each call them. */
export interface ExportApi {
  getExportHead(input: { projectUuid: string }): Promise<{ project: ExportedProject; stamp: string }>;
  getExportPage(input: { projectUuid: string; type: TargetType; list?: ListName; after?: string }): Promise<ExportPage>;
}

export interface ExportOptions {
  /** How many rows have been read so far. */
  onProgress?(rows: number): void;
}

/** Reads the parts of one project, each from its first page to its last. */
export class ProjectPages {
  readonly project: ExportedProject;
  readonly #api: ExportApi;
  readonly #options: ExportOptions;
  #rowsRead = 0;

  constructor(api: ExportApi, project: ExportedProject, options: ExportOptions) {
    this.project = project;
    this.#api = api;
    this.#options = options;
  }

  async records<Type extends TargetType>(type: Type): Promise<PagedRecords[Type][]> {
    return this.#rows({ type });
  }

  /** By the uuid of the record that they belong to. */
  async list<List extends ListName>(type: TargetType, list: List): Promise<Map<string, ExportedLists[List][]>> {
    const rows = await this.#rows<ExportedLists[List] & { of: string }>({ type, list });
    const groups = [...groupBy(rows, ({ of }) => of)];
    return new Map(groups.map(([uuid, items]) => [uuid, items.map(({ of: _, ...item }) => item as never)]));
  }

  async #rows<Row>(part: { type: TargetType; list?: ListName }): Promise<Row[]> {
    const pages: ExportPage[] = [];
    do {
      const after = pages.at(-1)?.next ?? undefined;
      const page = await this.#api.getExportPage({ projectUuid: this.project.uuid, ...part, after });
      if (page.rows) pages.push(page);
      else pages.pop();
      this.#rowsRead += page.rows?.length ?? 0;
      this.#options.onProgress?.(this.#rowsRead);
    } while (pages.at(-1)?.next !== null);
    return pages.flatMap(({ rows }) => rows as Row[]);
  }
}
