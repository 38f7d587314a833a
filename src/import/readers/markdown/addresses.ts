import { posix, sep } from 'node:path';
import { unescape } from 'node:querystring';
import { folded, type LocalFiles } from '../../local-files.js';
import type { Entry, Target } from '../../source.js';
import { isRemote } from '../../text.js';
import type { Layout } from './layout.js';

/** Starts the address of a note or a file that is named without its folder. */
export const BY_NAME = '~name/';
const PAGE_ENDING = /(\/_?index)?(\.(md|mdx|markdown|mdown|html?))?\/?$/i;
const SERVED_FROM = ['static', 'public', 'assets', 'src', ''];

function keyOf(path: string): string {
  return folded(posix.join('/', path)).replace(PAGE_ENDING, '');
}

/** A name may come with some of its folders. */
function addNames(names: Map<string, Entry>, path: string, entry: Entry): void {
  const parts = keyOf(path).split('/');
  for (const name of parts.map((_part, at) => keyOf(parts.slice(at).join('/'))))
    if (!names.has(name)) names.set(name, entry);
}

/** What the links and images of Markdown files stand for. */
export class Notes {
  /** The paths of the files that something links to or shows. */
  readonly used = new Set<string>();
  private readonly byPath = new Map<string, Entry>();
  private readonly byUrl = new Map<string, Entry>();
  private readonly byName = new Map<string, Entry>();
  /** As `byName`, with the slug in place of the file's name, which is how most generators make an address. */
  private readonly bySlug = new Map<string, Entry>();

  constructor(
    private readonly layout: Layout,
    private readonly local: LocalFiles,
    private readonly mediaFolder: string | undefined,
  ) {}

  add(path: string, entry: Entry, aliases: string[]): void {
    this.byPath.set(keyOf(path), entry);
    addNames(this.byName, path, entry);
    addNames(this.bySlug, posix.join(posix.dirname(keyOf(path)), entry.slug), entry);
    for (const alias of [...aliases, `${entry.slug}`])
      if (!this.byUrl.has(keyOf(alias))) this.byUrl.set(keyOf(alias), entry);
    for (const url of entry.oldUrls) this.byUrl.set(keyOf(url), entry);
  }

  locate(address: string, from: Entry, isImage: boolean): Target | undefined {
    if (isRemote(address) || /^[#?]|^\/?$/.test(address)) return undefined;
    const [, written = '', hash = ''] = /^([^?#]*)[^#]*(.*)$/s.exec(address)!;
    const path = unescape(written.replace(BY_NAME, ''))
      .replaceAll('\\', '/')
      .replace(/^[@~]\//, '/');
    const here = posix.dirname(from.where);
    const { content, root } = this.layout;
    const isAbsolute = path.startsWith('/');
    const entry = isImage
      ? undefined
      : ((isAbsolute ? undefined : this.byPath.get(keyOf(posix.join(here, path)))) ??
        this.byUrl.get(keyOf(isAbsolute ? path : posix.join(from.oldUrls[0] ?? '/..', path))) ??
        this.byPath.get(keyOf(posix.join(content, path))) ??
        this.byName.get(keyOf(path)) ??
        this.bySlug.get(keyOf(isAbsolute ? path : posix.join(here, path))));
    if (entry) return { entry, hash };
    const missing = { missing: true as const, detail: written.startsWith(BY_NAME) ? path : address };
    // A file that was not imported must not be published as a download.
    if (/\.(md|mdx|markdown)$/i.test(path) || !/\.\w+$/.test(path)) return missing;

    const tops = [root, content, posix.dirname(content), posix.join(content, '../..')];
    const served = tops.flatMap((top) => SERVED_FROM.map((folder) => posix.join(top, folder)));
    const folders = [
      ...(isAbsolute ? [] : [here, from.where.replace(/\.\w+$/, '')]),
      this.mediaFolder ?? root,
      ...served,
    ];
    const name = posix.basename(path);
    const searched = this.mediaFolder ?? (written.startsWith(BY_NAME) || path === name ? root : undefined);
    const namesakes = (): string[] => (searched === undefined ? [] : this.local.named(searched, name));
    const found = folders.flatMap((folder) => this.local.at(posix.join('.', folder, path)) ?? []);
    const stored =
      found.find((other) => this.isInside(other)) ??
      namesakes().find((other) => path !== name && folded(other).endsWith(folded(path))) ??
      (namesakes().length === 1 || written.startsWith(BY_NAME) ? namesakes()[0] : undefined);
    if (!stored || !this.isInside(stored))
      return found.length > 0 || stored
        ? { missing: true, detail: `Outside the folder and media_path: ${missing.detail}` }
        : missing;
    this.used.add(stored);
    return { file: { name, path: stored, oldPath: isAbsolute ? written : undefined } };
  }

  /** What lies beside the old site is not its to publish, whether ".." or a link leads there. */
  private isInside(path: string): boolean {
    const real = (other: string): string => this.local.workspace.locate(other, 'read').real;
    return [this.layout.root, this.mediaFolder].some(
      (folder) => folder !== undefined && real(path).startsWith(real(folder) + sep),
    );
  }
}
