import which from 'which';

/** The full path of the first of these programs that is on the PATH. */
export function findProgram(...names: string[]): string | undefined {
  for (const name of names) {
    const path = which.sync(name, { nothrow: true });
    if (path) return path;
  }
  return undefined;
}
