// Pinned in package.json: from 1.6 it crashes Node 20 on load.
declare module "fs-native-extensions" {
  /** Takes an exclusive lock that lasts until the descriptor is closed. False when another descriptor holds it. */
  export function tryLock(fd: number): boolean;
}
