import type { Input } from "../api/types.ts";
import { changeDraft, useDraft } from "../ui/stored-state.ts";
import type { Question, Round } from "./idea.ts";

/** The answers that a person has picked or typed, and not sent yet. */

/** A null option is the person's own text. That is kept while an option is chosen, in case they come back. */
export interface Choice {
  optionId: string | null;
  text: string;
}

type ByQuestion = Record<string, Choice>;

export interface Picks {
  of(question: Question): Choice | undefined;
  set(question: Question, choice: Choice): void;
  /** What would be sent for this round. */
  answersTo(round: Round): Input<"answerElaboration">["answers"];
  forget(round: Round): void;
}

export function isGiven(choice: Choice | undefined): choice is Choice {
  return Boolean(choice && (choice.optionId ?? choice.text.trim()));
}

export function usePicks(ideaUuid: string): Picks {
  const name = `answers.${ideaUuid}`;
  const [picks, setPicks] = useDraft<ByQuestion>(name, {});
  return {
    of: ({ uuid }) => picks[uuid],
    set: ({ uuid }, choice) => setPicks({ ...picks, [uuid]: choice }),
    answersTo: ({ questions }) =>
      questions.flatMap(({ uuid, questionId }) => {
        const given = picks[uuid];
        if (!isGiven(given)) return [];
        return { questionId, ...(given.optionId ? { selectedOptionId: given.optionId } : { customText: given.text }) };
      }),
    forget: ({ questions }) =>
      changeDraft<ByQuestion>(name, {}, (now) =>
        Object.fromEntries(Object.entries(now).filter(([uuid]) => !questions.some((one) => one.uuid === uuid))),
      ),
  };
}
