import { setFlagsFromString } from "node:v8";

/**
 * On a machine with memory to spare, V8 lets the heap grow to four times what is alive before it collects.
 * Our garbage is short-lived, so collecting sooner costs little.
 */
export function keepHeapSmall(): void {
  setFlagsFromString("--heap-growing-percent=30");
}
