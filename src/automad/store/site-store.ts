import type { Document, DocumentRef, Fields, Versions } from './document.js';

/** `draft` has unpublished changes on top of a published version; `unpublished` was never published. */
export type PageState = 'published' | 'draft' | 'unpublished';

/** A page's row in the tree. Where there is a draft, the values are the draft's. */
export interface PageSummary {
  url: string;
  /** The folder below pages/, with both slashes: "/blog/post/". It can differ from the URL. */
  path: string;
  /** The parent's URL; "" for the home page. */
  parent: string;
  title: string;
  template: string;
  /** Set when the page does not follow the site's theme. */
  theme?: string;
  state: PageState;
  private: boolean;
  hidden: boolean;
  /** Whether visitors reach it: it and all its ancestors are published and not private. */
  live: boolean;
  tags: string[];
  date?: string;
}

export interface PageDocument extends Document {
  url: string;
}

export interface ThemeSummary {
  /** The path below packages/, such as "acme/blog". */
  key: string;
  name: string;
  /** Names without ".php". */
  templates: string[];
}

export interface SiteFacts {
  /** Automad's version; unknown for a folder that holds only content. */
  version?: string;
  sitename: string;
  /** The key of the site's theme. */
  theme: string;
  themes: ThemeSummary[];
  dashboard: string;
}

export interface TrashedPage {
  /** Such as "/.trash/old-post". */
  path: string;
  title: string;
  lastModified?: string;
}

/** Where a page sits: its folder's name, under a parent, before a sibling (by folder name) or else last. */
export interface Place {
  parent: string;
  name: string;
  before?: string;
}

export interface Freshness {
  /** Accept what a live site said within the last minute. Never for data that will be written back. */
  recent?: boolean;
}

/**
 * An Automad site's pages, shared data and components, through its API or its files. Merging, validating and
 * planning happen above this. Writes either happen and are verified, or throw.
 */
export interface SiteStore {
  /** Text that differs from one site to the next and says which this is. */
  readonly address: string;

  facts(freshness?: Freshness): Promise<SiteFacts>;
  /** Every page, in tree order. */
  listPages(freshness?: Freshness): Promise<PageSummary[]>;
  /** The direct children of a page, in order. */
  children(url: string, freshness?: Freshness): Promise<PageSummary[]>;
  /** The nearest page above `url` that visitors cannot reach for reasons of its own. */
  hiddenAncestor(url: string): Promise<PageSummary | undefined>;
  /** Names that a new child of `parent` cannot have, although no page has them. */
  reservedNames(parent: string): Promise<string[]>;

  /** Undefined only for a page that does not exist. Always read afresh. */
  read(ref: DocumentRef): Promise<Document | undefined>;
  /** Every page with its content, in tree order. `containing` lets a store skip pages without that text. */
  readPages(options?: { containing?: string; signal?: AbortSignal }): Promise<PageDocument[]>;
  /**
   * For a draft whose published version cannot be read: both as visitors would get them, rendered, so that
   * they can be compared. Undefined when visitors get nothing.
   */
  renderedVersions(
    url: string,
    fieldNames: string[],
  ): Promise<{ published: Fields; draft: Fields } | undefined>;

  /**
   * Takes a document from the versions just read to the wanted ones, and returns where it is afterwards:
   * publishing a new slug renames a page and rewrites the links to it.
   */
  write(ref: DocumentRef, from: Versions, to: Versions): Promise<DocumentRef>;

  /** Returns the new page's URL. */
  createPage(place: Place, versions: Versions): Promise<string>;
  /** Copies a page's files, but not its children, into a new page with these versions. Returns its URL. */
  duplicatePage(url: string, place: Place, versions: Versions): Promise<string>;
  /** Moves a page with its children, rewrites the links to them, and returns its URL. */
  movePage(url: string, place: Place): Promise<string>;
  /** Orders a page's children by folder name. */
  orderChildren(url: string, names: string[]): Promise<void>;

  listTrash(): Promise<TrashedPage[]>;
  /** Moves a page with its children to the trash. */
  trashPage(url: string): Promise<void>;
  /** Returns the restored page's URL. */
  restorePage(trashPath: string, place: Place): Promise<string>;

  clearCache(): Promise<void>;
}
