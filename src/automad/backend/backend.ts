import type { Call } from '../../common/call.js';
import type { Document, DocumentRef, Fields, PageUrl, Versions } from '../model/document.js';

/** `draft` has unpublished changes on top of a published version; `unpublished` was never published. */
export type PageState = 'published' | 'draft' | 'unpublished';

/** A page's row in the tree. Where there is a draft, the values are the draft's. */
export interface PageSummary {
  url: PageUrl;
  /** The folder below pages/, with both slashes: "/blog/post/". It can differ from the URL. */
  path: string;
  title: string;
  template: string;
  /** Set when the page is pinned to a theme. A live site reveals that only if it is not the site's theme. */
  theme?: string;
  state: PageState;
  private: boolean;
  hidden: boolean;
  /** Whether visitors reach it: it and all its ancestors are published and not private. */
  live: boolean;
  tags: string[];
  date?: string;
  /** Where the page sends its visitors instead of showing itself. */
  redirect?: string;
}

export interface PageDocument extends Document {
  url: PageUrl;
}

/** A hit of a live site's own search, which looks at stored text and so at markup too. */
export interface PageMatch {
  url: PageUrl;
  /** `context` is escaped HTML with the matches in `<mark>`. */
  fields: { name: string; context: string; count: number }[];
}

export interface ThemeSummary {
  /** The path below packages/, such as "acme/blog". */
  key: string;
  /** Names without ".php". */
  templates: string[];
}

export interface SiteFacts {
  sitename: string;
  /** The key of the site's theme. */
  theme: string;
  /** The one that visitors get, which a draft of the shared data can hide. */
  publishedTheme: string;
  /** Whether top-level pages are languages. */
  i18n: boolean;
  themes: ThemeSummary[];
  dashboard: string;
  /** The site-wide documents that have a draft waiting. */
  drafts: DocumentRef[];
}

export interface TrashedPage {
  /** Such as "/.trash/old-post". */
  path: string;
  title: string;
  lastModified?: string;
}

/** Where a page sits: under which parent, and in a folder of which name. */
export interface Place {
  parent: PageUrl;
  name: string;
}

export interface Freshness {
  /** Accept what a live site has said or cached lately. Never for data that will be written back. */
  recent?: boolean;
}

/**
 * An Automad site's pages, shared data and components, through its API or its files. Merging, validating and
 * planning happen above this. A write either happens and is verified, or throws.
 *
 * A page's `slug` field is always the name that its folder has, or will have once the draft is published.
 */
export interface SiteStore {
  /** Grows with each request or file write that took effect; one method may make several. */
  readonly writesDone: number;

  /** Automad's version; unknown for a folder that holds only content. */
  version(): Promise<string | undefined>;
  facts(freshness?: Freshness): Promise<SiteFacts>;
  /** The theme fields of a template, if they are known without a request. `theme` is "" for the site's. */
  templateFields(theme: string, template: string): string[] | undefined;
  /** The `options` of a theme's theme.json. */
  themeOptions(theme: string): Promise<Fields>;

  /** Every page, in tree order. */
  listPages(freshness?: Freshness): Promise<PageSummary[]>;
  /** One page's row, or undefined when there is no such page. */
  summary(url: PageUrl, freshness?: Freshness): Promise<PageSummary | undefined>;
  /** The direct children of a page, in order. */
  children(url: PageUrl, freshness?: Freshness): Promise<PageSummary[]>;
  /** The names that a new child of `parent` cannot have. */
  takenNames(parent: PageUrl, freshness?: Freshness): Promise<string[]>;

  /** Undefined only for a page that does not exist. Do not change the result: a store may share it. */
  read(ref: DocumentRef, freshness?: Freshness): Promise<Document | undefined>;
  /** These pages, or all of them in tree order. On a live site each costs a request. */
  readPages(urls?: PageUrl[], call?: Call): Promise<PageDocument[]>;
  /**
   * In one request, the pages that may hold `text` in any letter case, across inline tags and entities. It
   * skips tags, dates and code fields. Undefined when the caller has to read all pages to know, which a folder
   * does quickly.
   */
  findPages(text: string): Promise<PageMatch[] | undefined>;
  /** The pages that may have one of these texts in a link or a file reference. Undefined means any page. */
  referringPages(texts: string[]): Promise<PageUrl[] | undefined>;
  /** The names of all fields that the dashboard offers for a document that has just been read. */
  possibleFields(ref: DocumentRef): string[];
  /**
   * For a draft whose published version is unreadable: these fields of both, rendered, so that they can be
   * compared. Shared fields that the home page covers with its own are left out. Undefined when visitors get nothing to compare with.
   */
  renderedVersions(
    ref: DocumentRef,
    fieldNames: string[],
  ): Promise<{ published: Fields; draft: Fields } | undefined>;

  /**
   * Takes a document from the versions just read to the wanted ones, and returns where it is afterwards:
   * publishing a new slug renames a page and rewrites the links to it. `name` is the folder's name for a page
   * that is left with no published version to take it from.
   */
  write(ref: DocumentRef, from: Versions, to: Versions, name?: string): Promise<DocumentRef>;
  /** Returns the new page's URL. With `filesOf`, it gets copies of that page's files. */
  createPage(place: Place, versions: Versions, filesOf?: PageUrl): Promise<PageUrl>;
  /** Moves a page with its children, rewrites the links to them, and returns its URL. */
  movePage(url: PageUrl, parent: PageUrl): Promise<PageUrl>;
  /** Orders a page's children by folder name. */
  orderChildren(url: PageUrl, names: string[]): Promise<void>;

  listTrash(): Promise<TrashedPage[]>;
  /** Moves a page with its children to the trash, where it gets the first free name. */
  trashPage(url: PageUrl): Promise<void>;
  /** Returns the restored page's URL. A live site puts it at the top level, whatever `place` says. */
  restorePage(trashPath: string, place: Place): Promise<PageUrl>;

  clearCache(): Promise<void>;
}
