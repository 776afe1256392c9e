/** For what a new commit does not show, such as a hold that the machine caused, or a branch that has finished. */
const RETRY_MS = 5 * 60_000;

/** Says when something is worth doing again: its key has changed, or some minutes have passed. */
export function pace(): (key: string) => boolean {
  let [last, at] = ["", 0];
  return (key) => {
    if (key === last && Date.now() - at < RETRY_MS) return false;
    [last, at] = [key, Date.now()];
    return true;
  };
}
