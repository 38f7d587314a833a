import { setFlagsFromString } from 'node:v8';

/** By itself, V8 lets garbage grow to several times what is in use. For work that is about to hold much. */
export function collectGarbageSooner(): void {
  setFlagsFromString('--heap-growing-percent=25');
}
