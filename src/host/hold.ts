/** Whether a usage limit holds a host, as the server last told it. */
export class Hold {
  #until = 0;

  get isOn(): boolean {
    return performance.now() < this.#until;
  }

  /** Returns whether the hold begins with this. */
  lasts(seconds = 0): boolean {
    const wasOn = this.isOn;
    this.#until = seconds > 0 ? performance.now() + seconds * 1000 : 0;
    return this.isOn && !wasOn;
  }
}
