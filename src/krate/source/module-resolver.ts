import { posix } from 'node:path';

const EXTENSIONS = ['.tsx', '.ts', '.jsx', '.js', '.mjs', '.mts', '.json', '.mdx', '.md', '.d.ts'];
const QUERY = /(?!^)[?#].*$/;
/** Deep enough that no path from the project's root climbs out of it. */
const SOME_ROOT = '/_'.repeat(30);

/** "@/*" mapped to "src/*" is `{prefix: '@/', target: 'src/'}`. Without a star, both are whole names. */
export interface Alias {
  prefix: string;
  target: string;
  wildcard: boolean;
}

interface Found {
  path: string;
  /** What the specifier spells out of the path. */
  base: string;
  alias?: Alias;
}

export function isRelative(specifier: string): boolean {
  return /^\.\.?(\/|$)/.test(specifier);
}

/** The way from a folder to a path, starting with "./" or "../". Both are relative to the project. */
export function wayFrom(folder: string, path: string): string {
  const way = posix.relative(posix.join(SOME_ROOT, folder), posix.join(SOME_ROOT, path)) || '.';
  return isRelative(way) ? way : `./${way}`;
}

/** The ways to name a file in an import, from the shortest to the exact one. */
function spellingsOf(path: string): Record<string, string> {
  const extension = EXTENSIONS.findLast((candidate) => path.endsWith(candidate));
  const bare = extension ? path.slice(0, -extension.length) : path;
  const short = bare !== path && posix.basename(bare) === 'index' ? posix.dirname(bare) : bare;
  return { short, bare, compiled: path.replace(/\.(m?)tsx?$/, '.$1js'), exact: path };
}

/** Turns import specifiers into project paths, and back. It remembers its answers. */
export class ModuleResolver {
  private readonly files = new Map<string, string | undefined>();

  constructor(
    private readonly exists: (path: string) => boolean,
    private readonly aliases: Alias[] = [],
  ) {}

  /** Undefined for a package, or for a file that is not there. */
  resolve(importer: string, specifier: string): string | undefined {
    return this.lookUp(importer, specifier)?.path;
  }

  /** True when the specifier can only mean a file inside the project. */
  isLocal(importer: string, specifier: string): boolean {
    const bases = this.basesOf(importer, specifier).filter(({ alias }) =>
      alias ? !alias.wildcard || alias.prefix.endsWith('/') : isRelative(specifier),
    );
    return bases.length > 0 && bases.every(({ base }) => !/^\.\.\/|(^|\/)\.krate\//.test(base));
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
    const inStyle = style === 'bare' && posix.basename(base) !== 'index' ? 'short' : (style ?? 'exact');
    const targets = [spellingsOf(newTarget)[inStyle]!, newTarget];
    const aliases = after.aliases
      .filter(({ wildcard }) => alias && wildcard)
      .sort((a, b) => Number(b.prefix === alias?.prefix) - Number(a.prefix === alias?.prefix));
    const spellings = [
      ...aliases.flatMap(({ prefix, target: folder }) =>
        targets.flatMap((target) => (target.startsWith(folder) ? prefix + target.slice(folder.length) : [])),
      ),
      ...targets.map((target) => wayFrom(posix.dirname(newImporter), target)),
    ];
    const working = spellings.find((spelling) => after.resolve(newImporter, spelling) === newTarget);
    return (working ?? spellings.at(-1)!) + (QUERY.exec(specifier)?.[0] ?? '');
  }

  private basesOf(importer: string, specifier: string): Omit<Found, 'path'>[] {
    const name = specifier.replace(QUERY, '');
    const beside = { base: posix.join(posix.dirname(importer), name).replace(/\/$/, '') };
    if (isRelative(name)) return [beside];
    if (name.startsWith('/')) return [];
    const aliased = this.aliases
      .filter(({ prefix, wildcard }) => (wildcard ? name.startsWith(prefix) : name === prefix))
      .map((alias) => ({ base: posix.normalize(alias.target + name.slice(alias.prefix.length)), alias }));
    // A stylesheet names its neighbours without "./".
    return importer.endsWith('.css') && !/^\w+:/.test(name) ? [beside, ...aliased] : aliased;
  }

  private lookUp(importer: string, specifier: string): Found | undefined {
    for (const { base, alias } of this.basesOf(importer, specifier)) {
      const path = this.fileAt(base);
      if (path) return { path, base, alias };
    }
    return undefined;
  }

  private fileAt(base: string): string | undefined {
    if (!this.files.has(base)) {
      const candidates = [
        base,
        ...EXTENSIONS.map((extension) => base + extension),
        ...['.$1ts', '.tsx'].map((extension) => base.replace(/\.(m?)js$/, extension)),
        ...EXTENSIONS.map((extension) => posix.join(base, `index${extension}`)),
      ];
      this.files.set(base, candidates.find(this.exists));
    }
    return this.files.get(base);
  }
}
