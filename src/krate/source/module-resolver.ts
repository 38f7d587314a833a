import { posix } from 'node:path';

const EXTENSIONS = ['.tsx', '.ts', '.jsx', '.js', '.mjs', '.mts', '.json', '.mdx', '.md'];

/** "@/*" mapped to "src/*" is `{prefix: '@/', target: 'src/'}`. Without a star, both are whole names. */
export interface Alias {
  prefix: string;
  target: string;
  wildcard: boolean;
}

function isRelative(specifier: string): boolean {
  return /^\.\.?(\/|$)/.test(specifier);
}

/** The ways to name a file in an import, from the shortest to the exact one. */
function spellingsOf(path: string): { short: string; bare: string; compiled: string; exact: string } {
  const extension = posix.extname(path);
  const bare = EXTENSIONS.includes(extension) ? path.slice(0, -extension.length) : path;
  const short = bare !== path && posix.basename(bare) === 'index' ? posix.dirname(bare) : bare;
  return { short, bare, compiled: path.replace(/\.tsx?$/, '.js'), exact: path };
}

/** Turns import specifiers into project paths, and back. */
export class ModuleResolver {
  constructor(
    private readonly exists: (path: string) => boolean,
    private readonly aliases: Alias[] = [],
  ) {}

  /** Undefined for a package, or for a file that is not there. */
  resolve(importer: string, specifier: string): string | undefined {
    return this.lookUp(importer, specifier)?.path;
  }

  /** How `newImporter` names `newTarget`, in the style in which `importer` wrote `specifier`. */
  respell(
    importer: string,
    specifier: string,
    newImporter: string,
    newTarget: string,
    after: ModuleResolver,
  ): string {
    const { path, base, alias } = this.lookUp(importer, specifier)!;
    const style = Object.entries(spellingsOf(path)).findLast(([, spelling]) => spelling === base)?.[0];
    const spellings = spellingsOf(newTarget);
    const inStyle = style === 'bare' && posix.basename(base) !== 'index' ? 'short' : (style ?? 'exact');
    const write = (target: string): string => {
      if (alias?.wildcard && target.startsWith(alias.target))
        return alias.prefix + target.slice(alias.target.length);
      const relative = posix.relative(`/${posix.dirname(newImporter)}`, `/${target}`) || '.';
      return isRelative(relative) ? relative : `./${relative}`;
    };
    const styled = write(spellings[inStyle as keyof typeof spellings]);
    const suffix = /[?#].*$/.exec(specifier.slice(1))?.[0] ?? '';
    return (after.resolve(newImporter, styled) === newTarget ? styled : write(newTarget)) + suffix;
  }

  private lookUp(
    importer: string,
    specifier: string,
  ): { path: string; base: string; alias?: Alias } | undefined {
    const name = specifier.replace(/(?!^)[?#].*$/, '');
    // A stylesheet names its neighbours without "./".
    const relative = isRelative(name) || (importer.endsWith('.css') && !/^(\/|\w+:)/.test(name));
    const bases: { base: string; alias?: Alias }[] = this.aliases
      .filter(
        ({ prefix, wildcard }) => !isRelative(name) && (wildcard ? name.startsWith(prefix) : name === prefix),
      )
      .map((alias) => ({ base: posix.normalize(alias.target + name.slice(alias.prefix.length)), alias }));
    if (relative) bases.push({ base: posix.join(posix.dirname(importer), name).replace(/\/$/, '') });
    for (const { base, alias } of bases) {
      const path = [
        base,
        ...EXTENSIONS.map((extension) => base + extension),
        ...['.ts', '.tsx'].map((extension) => base.replace(/\.js$/, extension)),
        ...EXTENSIONS.map((extension) => posix.join(base, `index${extension}`)),
      ].find(this.exists);
      if (path) return { path, base, alias };
    }
    return undefined;
  }
}
