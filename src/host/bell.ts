/** Wakes one waiter. A ring while nobody waits is kept for the next wait, so none is missed. */
export class Bell {
  #rung = false;
  #wake: (() => void) | undefined;

  ring(): void {
    this.#rung = true;
    this.#wake?.();
  }

  /** Until the next ring, or for `ms` at most. */
  async wait(ms: number): Promise<void> {
    if (!this.#rung) {
      const timer = setTimeout(() => this.ring(), ms);
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
      clearTimeout(timer);
    }
    this.#rung = false;
  }
}
