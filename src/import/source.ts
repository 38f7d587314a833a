import type { Losses } from './losses.js';

export interface Picture {
  src: string;
  alt: string;
  /** HTML. */
  caption: string;
}

/** A stretch of content. Those with a structure of their own come with `html` too, for a site that lacks it. */
export type Part =
  | { kind: 'markdown'; text: string }
  | ({ html: string } & (
      | { kind: 'html' }
      /** Written as HTML on purpose, so its styles count. */
      | { kind: 'custom' }
      | { kind: 'gallery'; pictures: Picture[]; caption: string }
      | { kind: 'embed' | 'video'; url: string; caption: string }
      | { kind: 'buttons'; buttons: { text: string; link: string; newTab: boolean }[] }
      /** `share` is a column's part of the width, from 0 to 1. */
      | { kind: 'columns'; columns: { share?: number; parts: Part[] }[] }
    ));

/** A file of the old site. */
export interface SourceFile {
  name: string;
  /** Where it is, below the folder that uploads come from. */
  path?: string;
  /** Or else where to download it, the best address first. */
  urls?: string[];
  /** Its path on the old site, which its thumbnails start with too. */
  oldPath?: string;
}

/** What an address in the content stands for. A `missing` file is one of the old site's that is not at hand. */
export type Target =
  | { entry: Entry; hash: string }
  | { url: string }
  | { file: SourceFile }
  | { missing: true; detail?: string };

/** The address on the new site. Undefined leaves it as it is, and null says that nothing is there. */
export type Relink = (address: string, isImage: boolean) => Promise<string | null | undefined>;

/** A post or a page. */
export interface Entry {
  /** Any one of these tells it in a later run. */
  keys: string[];
  /** Its file and line. */
  where: string;
  /** A `page` belongs below the home page, and a `post` below the target, unless it has a parent. */
  kind: 'post' | 'page';
  parent?: Entry;
  /** Set for what stands for a folder: its `index` file, or a `bare` title where it has none. */
  folder?: 'index' | 'bare';
  title: string;
  slug: string;
  date?: string;
  /** With the categories. */
  tags: string[];
  categories: string[];
  excerpt?: string;
  description?: string;
  cover?: Pick<Picture, 'src' | 'alt'>;
  isDraft: boolean;
  isPrivate: boolean;
  /** Public, but in no list. */
  isUnlisted?: boolean;
  /** Without text or image, like the page on which WordPress lists the posts. */
  isEmpty?: boolean;
  /** Paths on the old site, some with a query. */
  oldUrls: string[];
  /** Front matter that has no place above. */
  extra: Record<string, unknown>;
  /** It can be asked once: the text is let go, since a large export would not fit in memory twice. */
  content(relink: Relink): Promise<Part[]>;
}

export interface Source {
  format: 'WordPress' | 'Markdown';
  /** Parents come before their children, and siblings in their order. */
  entries: Entry[];
  losses: Losses;
  /** Undefined for an address elsewhere. */
  locate(address: string, from: Entry, isImage: boolean): Target | undefined;
  /** Reports what no entry has used. Call it after the content of all of them has been read. */
  reportUnused(): void;
}

export function isPublic({ isDraft, isPrivate, parent }: Entry): boolean {
  return !isDraft && !isPrivate && (!parent || isPublic(parent));
}

/** A page for a folder that has no text of its own. */
export function bareEntry(name: string, key: string, where: string): Entry {
  const words = name.replace(/[-_]+/g, ' ').trim() || name;
  return {
    keys: [key],
    where,
    kind: 'post',
    folder: 'bare',
    title: words.replace(/^./, (letter) => letter.toUpperCase()),
    slug: name,
    tags: [],
    categories: [],
    isDraft: false,
    isPrivate: false,
    oldUrls: [],
    extra: {},
    content: async () => [],
  };
}
