import { writeWord } from "./word.ts";
import { answerWith } from "./worker.ts";

answerWith(writeWord);
