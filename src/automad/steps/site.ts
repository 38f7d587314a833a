import type { OpenSite } from '../../actions/service.js';
import type { Ledger } from '../../changes/ledger.js';
import type { Purpose } from '../../changes/plan.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { Backend } from '../backend/backend.js';
import type { Mirrors } from '../backend/overlay/mirror.js';
import type { AutomadSettings } from '../model/settings.js';
import type { DraftRecords } from './own-drafts.js';
import type { Records } from './records.js';

export const POLICY_FILE = '.sitewright.json';

/** What every action and every step is given: the site, as one call meets it. */
export interface AutomadSite extends OpenSite, Purpose {
  readonly settings: AutomadSettings;
  /** Throws UNSUPPORTED when no site is connected. */
  readonly backend: Backend;
  /** The site that runs on the themes folder. In docs mode, that is still the one whose packages/ it is. */
  readonly served: Backend | undefined;
  /** The themes folder: Automad's packages/. Throws UNSUPPORTED when it is out of reach. */
  readonly themes: Workspace;
  readonly ownDrafts: DraftRecords;
  readonly records: Records;
  /** The changes that have been made, and how to take one back. In a stage, its own come first. */
  readonly ledger: Ledger;
  readonly mirrors: Mirrors;
  /** True for a call of a batch. What later calls could make false is then told once, after the last. */
  readonly isInterim?: boolean;
  /** Another site, to read from. */
  other(settings: AutomadSettings): AutomadSite;
}

const sitesMet = new WeakMap<Purpose, AutomadSite>();

/** The site as one call meets it. A plan and its rehearsal, which have one `purpose`, share what they read. */
export function siteFor(site: AutomadSite, purpose: Purpose): AutomadSite {
  const known = sitesMet.get(purpose);
  if (known && Object.getPrototypeOf(known) === site) return known;
  let backend: Backend | undefined;
  const met = siteWith(site, {
    caller: purpose.caller,
    writing: purpose.writing,
    get backend() {
      return (backend ??= site.backend.forOneCall?.() ?? site.backend);
    },
  });
  sitesMet.set(purpose, met);
  return met;
}

/** The same site with some parts replaced. A getter in `parts` stays one, so nothing connects before it must. */
export function siteWith<Parts extends Partial<AutomadSite>>(
  site: AutomadSite,
  parts: Parts,
): AutomadSite & Parts {
  return Object.create(site, Object.getOwnPropertyDescriptors(parts));
}
