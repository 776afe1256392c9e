/** A reason not to start that the operator can mend. Its message names the cause and the remedy, and is shown alone. */
export class StartupError extends Error {
  override name = "StartupError";
}
