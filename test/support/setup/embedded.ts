export { ensureTemplate as default } from "../../../scripts/template.ts";
