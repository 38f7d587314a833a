import type { Catalog } from '../actions/catalog.js';
import type { Service } from '../actions/service.js';

/** One site as the protocol sees it. The service loads on the first call that needs more than a list. */
export interface ServedSite {
  catalog: Catalog;
  /** A call that takes longer answers `running`. */
  replyWithinMs: number;
  /** True when a client's claim that it can ask the person is not to be trusted. */
  confirmByToken: boolean;
  service(): Promise<Service>;
  /** With `--config`: all sites, of which this is the first. */
  several?: (ServedSite & { name: string })[];
}
