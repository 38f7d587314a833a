import type { Entry, Finding } from '../../../audit/findings.js';
import { type Fault, type FixCall, todo } from '../../../audit/rules.js';
import { isRecord } from '../../../common/records.js';
import {
  type BlockEntry,
  blockTree,
  findEntry,
  spliceBlocks,
  typeOf,
  walkBlocks,
  withBlocks,
} from '../../content/blocks.js';
import { shownPlain } from '../../content/plain-text.js';
import { componentsIn, textOf } from '../../model/document.js';
import { addTo } from '../../templates/analysis/definitions.js';
import type { CheckedPage, SiteWide } from './content.js';
import type { Themes } from './themes.js';
import { keysToSet, repairedBlock, retargeted } from './fix-block.js';
import { repairedMarkup } from './fix-markup.js';
import { themeFix } from './fix-theme.js';

/** A longer fix would crowd the other findings out of a reply. */
const LONGEST_FIX = 8000;

/** What one call overwrites: a block of a page, or else a whole field or component. */
function unitOf({ url, document, component, field, block_id }: Finding): string {
  return JSON.stringify([url, document, component, field, url && block_id]);
}

function repairedText(field: string, text: unknown, faults: Fault[]): unknown {
  return faults.reduce((value, fault) => {
    const { target } = fault.repair ?? {};
    return target ? retargeted(field, value, target) : repairedMarkup(textOf(value), fault);
  }, text);
}

/**
 * Turns findings into calls. They start from the newest content, so that no draft is overwritten, and a value
 * with several faults gets all their repairs in each call, so that one call does not undo another.
 */
export class Fixes {
  private readonly units = new Map<string, Entry[]>();
  private readonly pages: Map<string, CheckedPage>;

  constructor(
    entries: Entry[],
    pages: CheckedPage[],
    private readonly siteWide: SiteWide,
    private readonly themes: Themes,
  ) {
    this.pages = new Map(pages.map((page) => [page.summary.url, page]));
    for (const entry of entries)
      if (!entry.fault.repair?.calls) addTo(this.units, unitOf(entry.finding), entry);
  }

  of(entry: Entry): FixCall[] | undefined {
    const { finding, fault } = entry;
    const calls =
      fault.repair?.calls ??
      (finding.theme
        ? themeFix(finding, fault, this.themes)
        : fault.about
          ? headFix(entry)
          : this.contentFix(entry));
    return calls && JSON.stringify(calls).length <= LONGEST_FIX ? calls : undefined;
  }

  private contentFix(entry: Entry): FixCall[] | undefined {
    const { url, document, component, field = '+', block_id } = entry.finding;
    const owner = url ? this.pages.get(url)?.document : document && this.siteWide.documents[document];
    if (!owner || !entry.fault.repair) return undefined;
    const stored = component
      ? {
          blocks: componentsIn(owner.fields).find(({ id, name }) => textOf(name || id) === component)?.blocks,
        }
      : owner.fields[field];
    const unit = this.units.get(unitOf(entry.finding))!;
    const call = url && block_id ? blockCall(stored, entry, unit) : fieldCall(stored, entry, unit);
    if (call) return [call];
    // The draft has repaired it already.
    const isWaiting = url
      ? this.pages.get(url)!.fields !== owner.fields
      : this.siteWide.outdated.includes(document!);
    return isWaiting
      ? [url ? { action: 'pages.publish', url } : { action: 'shared.publish', part: document }]
      : undefined;
  }
}

const walked = new WeakMap<object, BlockEntry[]>();

/** A field may have thousands of findings. */
function entriesOf(stored: object): BlockEntry[] {
  if (!walked.has(stored)) walked.set(stored, walkBlocks(stored));
  return walked.get(stored)!;
}

function blockCall(stored: unknown, { finding, fault }: Entry, unit: Entry[]): FixCall | undefined {
  const { url, field, block_id = '' } = finding;
  const found = isRecord(stored) && findEntry(entriesOf(stored), block_id);
  if (!found) return undefined;
  const { block } = found;
  const repaired = repairedBlock(
    block,
    unit.map((other) => other.fault),
  );
  const edit = { action: 'pages.edit', url, field, block_id };
  if (typeOf(repaired) !== typeOf(block)) return { ...edit, replace: JSON.stringify(repaired) };
  const set = keysToSet(block, repairedBlock(block, [fault]), repaired);
  return Object.keys(set).length > 0 ? { ...edit, set } : undefined;
}

function fieldCall(stored: unknown, { finding }: Entry, unit: Entry[]): FixCall | undefined {
  const { url, component, field = '+', block_id } = finding;
  const faultsOf = (handle?: string): Fault[] =>
    unit.flatMap((other) => (other.finding.block_id === handle ? other.fault : []));
  const repairedTree = (tree: BlockEntry[]): unknown[] =>
    spliceBlocks(tree, (entry) => {
      const faults = faultsOf(entry.handle);
      return faults.length > 0
        ? [repairedBlock(repairedTree([{ ...entry, handle: '' }])[0], faults)]
        : undefined;
    });
  // A block field that holds Markdown or a bare list is converted by being sent again.
  const isSentAgain = !block_id && field.startsWith('+');
  const value = block_id
    ? withBlocks(stored, repairedTree(blockTree(stored)))
    : isSentAgain
      ? stored
      : repairedText(field, stored, faultsOf());
  if (value === stored && !isSentAgain) return undefined;
  const fields = { [field]: typeof value === 'string' && !isSentAgain ? shownPlain(field, value) : value };
  if (component) return { action: 'shared.set_component', name: component, content: JSON.stringify(value) };
  return url ? { action: 'pages.update', url, fields } : { action: 'shared.set', fields };
}

/** A new title by `update` would move the page, so the slug is sent with it. */
function headFix({ finding: { rule, url, field = '' }, fault: { about }, pages }: Entry): FixCall[] {
  const urls = url && rule !== 'seo/duplicate-meta' ? [url] : [...pages];
  return urls.slice(0, 20).map((page) => ({
    action: 'pages.update',
    url: page,
    fields: {
      [field]: todo(`a short ${about} for ${page} alone`),
      ...(field === 'title' && page !== '/' && { slug: page.slice(page.lastIndexOf('/') + 1) }),
    },
  }));
}
