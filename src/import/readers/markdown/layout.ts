import { posix } from 'node:path';
import type { Workspace } from '../../../workspace/workspace.js';

interface Named {
  /** Its path below the content folder. */
  inside: string;
  /** Its file's name without a date. */
  stem: string;
  slug: string;
  title: string;
  date?: string;
  categories: string[];
}

/** How the generator that a folder was written for lays out its files and its addresses. */
export interface Layout {
  /** Tells this source from others. */
  id: string;
  /** Where the tree of pages starts. */
  content: string;
  /** The folder of the whole site or vault. */
  root: string;
  generator: Generator | undefined;
  isContent(path: string): boolean;
  /** Whether its name keeps a file from being published. */
  isDraft(path: string): boolean;
  /** Undefined where the generator is not known. */
  oldUrl(named: Named): string | undefined;
}

export const CONFIGS = {
  jekyll: ['_config.yml', '_config.yaml', '_posts'],
  hugo: [
    'hugo.toml',
    'hugo.yaml',
    'hugo.yml',
    'hugo.json',
    'config.toml',
    'config.yaml',
    'config/_default/hugo.yaml',
    'config/_default/hugo.toml',
    'config/_default/config.toml',
  ],
  astro: ['astro.config.mjs', 'astro.config.mts', 'astro.config.ts', 'astro.config.js'],
  obsidian: ['.obsidian'],
};
const CONTENT = { jekyll: [], hugo: ['content'], astro: ['src/content', 'src/pages'], obsidian: [] };
const JEKYLL_STYLES: Record<string, string> = {
  date: '/:categories/:year/:month/:day/:title.html',
  pretty: '/:categories/:year/:month/:day/:title/',
  none: '/:categories/:title.html',
};

type Generator = keyof typeof CONFIGS;

function urlized(text: string): string {
  return text
    .toLowerCase()
    .trim()
    .replace(/\s+/g, '-')
    .replace(/[^\p{L}\p{N}._/-]/gu, '');
}

/** Undefined for a pattern with a placeholder that is not known. */
function filled(pattern: string, values: Record<string, string | undefined>): string | undefined {
  const url = pattern.replace(/:([a-z_]+)/g, (whole, name: string) => values[name] ?? whole);
  return url.includes(':') ? undefined : posix.join('/', url);
}

function oldUrlOf(
  generator: Generator | undefined,
  config: string,
  path: string,
  named: Named,
): string | undefined {
  const { stem, slug, title, date, categories } = named;
  const [year, month, day] = date?.slice(0, 10).split('-') ?? [];
  const file = path.replace(/(^|\/)_?index\.\w+$|\.\w+$/, '');
  const setting = (name: string): string | undefined =>
    new RegExp(`^\\s*${name}\\s*[:=]\\s*["']?([^"'\\s#]+)`, 'm').exec(config)?.[1];
  if (generator === 'jekyll') {
    const style = setting('permalink') ?? 'date';
    const pattern = JEKYLL_STYLES[style] ?? style;
    if (!path.includes('_posts/'))
      return `/${file}${pattern.endsWith('/') || /index\.\w+$/.test(path) ? '' : '.html'}`;
    const all = [...path.split('_posts/')[0]!.split('/'), ...categories].map(urlized).join('/');
    return filled(pattern, { year, month, day, title: slug, slug, categories: all, output_ext: '.html' });
  }
  if (generator !== 'hugo' && generator !== 'astro') return undefined;
  const [section = ''] = file.split('/');
  const pattern = generator === 'hugo' && file.includes('/') && /^[\w-]+$/.test(section) && setting(section);
  const filename = posix.basename(file);
  const values = {
    year,
    month,
    day,
    section,
    filename,
    contentbasename: filename,
    title: urlized(title),
    slug: urlized(slug === stem ? title : slug),
  };
  if (pattern && pattern.startsWith('/')) return filled(pattern, values);
  return urlized(posix.join('/', slug === stem || !stem ? file : `${posix.dirname(file)}/${slug}`));
}

export function layoutOf(folder: string, workspace: Workspace): Layout {
  const has = (path: string): boolean =>
    workspace.permits(path, 'read') && workspace.kindOf(path) !== undefined;
  const above = folder.split('/').map((_name, at, names) => names.slice(0, names.length - at).join('/'));
  const [root = folder, generator] =
    [...above, '']
      .flatMap((dir) => (Object.keys(CONFIGS) as Generator[]).map((name) => [dir, name] as const))
      .find(([dir, name]) => CONFIGS[name].some((file) => has(posix.join(dir, file)))) ?? [];
  const config = (generator ? CONFIGS[generator] : [])
    .map((file) => posix.join(root, file))
    .flatMap((path) => (path.endsWith('ml') && has(path) ? workspace.read(path).toString() : []))
    .join('\n');
  const tree = (generator ? CONTENT[generator] : []).map((dir) => posix.join(root, dir)).find(has) ?? root;
  const isWholeSite = folder === root && generator !== undefined && generator !== 'obsidian';
  return {
    id: posix.join(workspace.root, folder),
    content: isWholeSite ? tree : folder,
    root,
    generator,
    isContent: (path) =>
      !isWholeSite ||
      !/^(\.\.\/|vendor\/|_(includes|layouts)\/|(readme|licen[sc]e|changelog|contributing)\.\w+$)/i.test(
        posix.relative(tree, path),
      ),
    isDraft: (path) =>
      /(^|\/)(_?drafts\/|_(?!index\.)[^/]*$)/i.test(posix.relative(posix.dirname(folder), path)) ||
      (generator === 'astro' && /(^|\/)_/.test(posix.relative(tree, path))),
    oldUrl: (named) =>
      oldUrlOf(
        generator,
        config,
        posix.relative(tree, posix.join(isWholeSite ? tree : folder, named.inside)),
        named,
      ),
  };
}
