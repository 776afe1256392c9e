export { addToImport } from "./batches.ts";
export { listImportedItems } from "./earlier.ts";
export { finishImport } from "./finish.ts";
export { abandonImport, allowFinishedItems, startImport } from "./imports.ts";
