/** How much may wait for a reader before it counts as having fallen behind. */
const BACKLOG_BYTES = 1024 * 1024;

const HEADERS = { "Content-Type": "text/event-stream", "Cache-Control": "no-cache", "X-Accel-Buffering": "no" };

const encoder = new TextEncoder();

/** One open server-sent event stream. It never waits for its reader, and drops one that does not keep up. */
export class EventStream {
  static openCount = 0;

  readonly response: Response;
  readonly #ended = new AbortController();
  #queue!: ReadableStreamDefaultController<Uint8Array>;

  constructor() {
    const body = new ReadableStream<Uint8Array>(
      {
        start: (queue) => {
          this.#queue = queue;
        },
        cancel: () => this.#ended.abort(),
      },
      new ByteLengthQueuingStrategy({ highWaterMark: BACKLOG_BYTES }),
    );
    this.response = new Response(body, { headers: HEADERS });
    EventStream.openCount++;
    this.onEnd(() => EventStream.openCount--);
  }

  onEnd(cleanUp: () => void): void {
    this.#ended.signal.addEventListener("abort", cleanUp);
  }

  send(frame: object, id?: number): void {
    this.#write(`${id === undefined ? "" : `id: ${id}\n`}data: ${JSON.stringify(frame)}\n\n`);
  }

  /**
   * Keeps proxies from closing a quiet stream, and moves the reader's resume point past what it was not shown.
   * A browser hides comment lines from the page, so a frame tells it that the stream is alive.
   */
  keepAlive(id: number): void {
    this.#write(": keep-alive\n\n");
    this.send({ type: "ping" }, id);
  }

  /** The reader gets what was sent so far, and resumes from there when it reconnects. */
  end(): void {
    if (this.#ended.signal.aborted) return;
    this.#ended.abort();
    this.#queue.close();
  }

  #write(text: string): void {
    if (this.#ended.signal.aborted) return;
    this.#queue.enqueue(encoder.encode(text));
    if ((this.#queue.desiredSize ?? 0) < 0) this.end();
  }
}
