const KEPT = 500;

/** Remembers the latest answers to questions about commits, which never change. A failure is not remembered. */
export function memo<Answer>(): (key: string, find: () => Promise<Answer>) => Promise<Answer> {
  const answers = new Map<string, Promise<Answer>>();
  return (key, find) => {
    const known = answers.get(key);
    if (known) return known;
    const answer = find();
    answers.set(key, answer);
    answer.catch(() => answers.delete(key));
    const [oldest] = answers.keys();
    if (oldest !== undefined && answers.size > KEPT) answers.delete(oldest);
    return answer;
  };
}
