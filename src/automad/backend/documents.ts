import type { Call } from '../../common/call.js';
import type { Document, DocumentRef, Fields, PageUrl, Versions } from '../model/document.js';
import type { PageMove } from '../model/moves.js';
import type { PageSummary } from '../model/page-summary.js';

export interface PageDocument extends Document {
  url: PageUrl;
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
  /** The path of the feed. */
  feed: string;
  /** The site-wide documents that have a draft waiting. */
  drafts: DocumentRef[];
}

export interface TrashedPage {
  /** Such as "/.trash/old-post". */
  path: string;
  title: string;
  lastModified?: string;
  /** Where the trash can be read. */
  document?: Document;
  /** Likewise the pages below it, whose URLs start with `path`. */
  below?: PageDocument[];
}

export interface UnreadableFile {
  /** From the site's root. */
  file: string;
  message: string;
}

/** Where a page sits: under which parent, and in a folder of which name. */
export interface Place {
  parent: PageUrl;
  name: string;
}

export interface WriteOptions {
  /** The folder's new name, if it gets one. */
  name?: string;
  /** True for what is no edit: the time stamps stay, where the back end has a say. */
  keepTimes?: boolean;
}

export interface CreateOptions {
  /** The page whose files it gets copies of. */
  filesOf?: PageUrl;
  /** True when the caller reads many pages back at once, so that this one need not be. */
  checkedLater?: boolean;
}

/** A copy of a page, which exists only to be read. It is journalled, so that an interrupted change removes it. */
export interface SpareCopy {
  of: PageUrl;
  url: PageUrl;
  /** A hash of the draft that it is made with. */
  draft: string;
  /** Known once the copy has been made. */
  path?: string;
  trashed?: Pick<TrashedPage, 'path' | 'title'>;
}

/** Reads the published version that a draft hides, and leaves the draft where it is. */
export interface BehindDrafts {
  /** For any page but the home page. Undefined when the page was never published. */
  readPublished(url: PageUrl, remember: (copy: SpareCopy) => void): Promise<Fields | undefined>;
  remove(copy: SpareCopy, remember: (copy: SpareCopy) => void): Promise<void>;
}

export interface Freshness {
  /** Accept what the site has said in the last minute. */
  recent?: boolean;
  /** Accept what it has been asked since this moment of `performance.now()`. */
  since?: number;
}

export const RECENT: Freshness = { recent: true };

/**
 * A site's pages, shared data and components. A write either happens or throws, and changes only what it names.
 *
 * A page's `slug` field is always the name that its folder has, or will have once the draft is published.
 */
export interface DocumentStore {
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
  /** The folders of those children that no order file names, if that can be told. A new child comes ahead of them. */
  unordered(url: PageUrl): Promise<string[]>;
  /** The names that a new child of `parent` cannot have. */
  takenNames(parent: PageUrl, freshness?: Freshness): Promise<string[]>;

  /** Undefined only for a page that does not exist. Do not change the result: a store may share it. */
  read(ref: DocumentRef, freshness?: Freshness): Promise<Document | undefined>;
  /** Reads a document that is about to be written. A back end that locks it now spares that write a round trip. */
  claim(ref: DocumentRef): Promise<Document | undefined>;
  /** These pages, or all of them in tree order. On a live site each costs a request. */
  readPages(urls?: PageUrl[], call?: Call, freshness?: Freshness): Promise<PageDocument[]>;
  /** At least the named fields of these pages, in as few requests as the back end can. */
  listFields(names: string[], urls: PageUrl[]): Promise<Map<PageUrl, Fields>>;
  /**
   * In one request, the pages that may hold `text` in any letter case, across inline tags and entities. It
   * skips tags, dates and code fields. Undefined when the caller has to read all pages to know, which a folder
   * does quickly.
   */
  findPages(text: string): Promise<PageUrl[] | undefined>;
  /** The pages that may have one of these texts in a link or a file reference. Undefined means any page. */
  referringPages(texts: string[]): Promise<PageUrl[] | undefined>;
  /**
   * For a draft, `fields`, that hides its published version: both rendered, so that they can be compared. Shared
   * fields that the home page covers with its own are left out. Undefined when visitors get nothing to compare with.
   */
  renderedVersions(
    ref: DocumentRef,
    fields: Fields,
  ): Promise<{ published: Fields; draft: Fields } | undefined>;
  /** The `theme` and `template` that visitors get for each page, where published versions can be hidden. */
  publishedLooks(): Promise<Map<PageUrl, Fields>>;
  /** The files that Automad passes over because it cannot read them, as far as the back end can tell. */
  unreadableFiles(): Promise<UnreadableFile[]>;
  /** The documents that Automad may rewrite by itself if a page moved now. None with `moveQuietly`. */
  rewrittenByMove(move: PageMove): Promise<DocumentRef[]>;

  /**
   * Takes a document from the versions just read to the wanted ones, and returns where it is afterwards:
   * publishing a new slug renames a page. Throws `OvertakenError` when the document is no longer as `from`.
   */
  write(ref: DocumentRef, from: Versions, to: Versions, options?: WriteOptions): Promise<DocumentRef>;
  /** Returns the new page's URL. */
  createPage(place: Place, versions: Versions, options?: CreateOptions): Promise<PageUrl>;
  /** Moves a page with its children, and returns its URL. */
  movePage(url: PageUrl, place: Place): Promise<PageUrl>;
  /** Orders a page's children by folder name. */
  orderChildren(url: PageUrl, names: string[]): Promise<void>;

  listTrash(): Promise<TrashedPage[]>;
  /** Moves a page with its children to the trash, where it gets the first free name. */
  trashPage(url: PageUrl): Promise<void>;
  /** Returns the restored page's URL. A live site puts it at the top level, whatever `place` says. */
  restorePage(trashPath: string, place: Place): Promise<PageUrl>;
  /** Removes a page from the trash for good, with its children. Throws NOT_FOUND for a path that the trash does not list. */
  purge(trashPath: string): Promise<void>;
}
