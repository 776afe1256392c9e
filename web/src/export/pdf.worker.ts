import { writePdf } from "./pdf.ts";
import { answerWith } from "./worker.ts";

answerWith(writePdf);
