import type { SiteAddresses } from '../content/references/addresses.js';
import type { PageUrl } from '../model/document.js';
import type { ConfigStore } from './config.js';
import type { HiddenRevisions, Revision } from './history.js';
import type { BehindDrafts, DocumentStore, Place } from './documents.js';
import type { MediaStore } from './media.js';
import type { Renderer } from './rendering.js';

/** What not every back end can do. Code above a back end asks this, and never which one it has. */
export interface Capabilities {
  /** Take a page's first publication back. Otherwise the published version becomes private. */
  unpublish: boolean;
  /** Publish or restore a page in a folder such as "v1.2" or "Team Page". Otherwise the folder gets a plain name. */
  keepFolderNames: boolean;
  /** Move a page and change nothing else. Otherwise Automad rewrites whatever looks like its address. */
  moveQuietly: boolean;
  /** Take a page from the trash straight to its place. Otherwise it comes back at the top level first. */
  restoreInPlace: boolean;
  /** Tell a page that is pinned to the site's theme from one that follows it, without reading the page. */
  listPins: boolean;
  /** Show a page as visitors get it right now: a live site, or a folder with its Automad and PHP at hand. */
  visit: boolean;
}

/** Why a write may not reach visitors at once. */
export interface CacheDoubt {
  /** A sentence. */
  cause: string;
  /** False when nothing shows that the site is served at all. */
  likely: boolean;
  /** How long Automad may take to notice a change by itself. */
  seconds: number;
}

export interface ManyAtOnce {
  /** `coming` are the places of the new pages, in order. Returns what to call after the last page. */
  begin(coming: Place[]): () => void;
  /** A folder and the next few of its siblings, without reading any. Both are undefined outside of such work. */
  foldersFrom(parent: PageUrl, name: string): string[] | undefined;
  foldersInTrash(): ReadonlySet<string> | undefined;
}

/** One Automad site. Merging, validating and planning happen above this. */
export interface Backend extends DocumentStore {
  readonly can: Capabilities;
  readonly media: MediaStore;
  readonly config: ConfigStore;
  readonly rendering: Renderer;
  /** Present where a draft hides the published version. */
  readonly behindDrafts?: BehindDrafts;
  /** Present where a revision shows only by being restored, and that may be done. */
  readonly hiddenRevisions?: HiddenRevisions;
  /** Present where many pages are made or trashed more cheaply together. */
  readonly many?: ManyAtOnce;
  /** Grows with each request or file write that took effect; one method may make several. */
  readonly writesDone: number;

  /**
   * Present where reading is costly: this back end for one read or one plan, which asks for each document and for the
   * list of pages once. What it knows is no older than that work. Steps never run on it, and after a write it asks anew.
   */
  forOneCall?(): Backend;
  /** The saves of a page that Automad has kept, newest first. */
  revisions(url: PageUrl): Promise<Revision[]>;
  addresses(): Promise<SiteAddresses>;
  /**
   * Makes the next read of the shared data or the settings exact, where they are served from a cache. That can
   * cost visitors their cached pages, so it is only for what is about to be written back.
   */
  refresh(): Promise<void>;
  clearCache(): Promise<void>;
  /** Undefined when writes and `clearCache` reach the cache that visitors are served from. */
  cacheDoubt(): Promise<CacheDoubt | undefined>;
  /** Ends what the back end has started, such as a preview server. */
  close(): Promise<void>;
}
