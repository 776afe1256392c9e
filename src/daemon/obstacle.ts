import type { Obstacle } from "../contract/findings.ts";

const obstacles = new WeakMap<object, Obstacle>();

/** Marks an error of any class as one that a person can remove, so that the web app can say how in their language. */
export function asObstacle<Failure extends Error>(error: Failure, obstacle: Obstacle): Failure {
  obstacles.set(error, obstacle);
  return error;
}

export function obstacleIn(error: unknown): Obstacle | undefined {
  return error instanceof Error ? obstacles.get(error) : undefined;
}
