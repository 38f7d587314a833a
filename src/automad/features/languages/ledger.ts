import { hash } from 'node:crypto';
import { ToolError } from '../../../common/errors.js';

// What a translated page remembers, in fields of its own. The dashboard keeps them as it keeps any unused field.

/** On a language's home page: the ledger of its components, which cannot hold one. */
export const COMPONENTS_LEDGER_FIELD = 'tagsOfTranslatedComponents';

const FORMAT = 'v1';
const DIGITS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';

/**
 * For each part of a source, hashes of what was last taken over. Settings and orders have one. A text has a
 * `Slot` for each of its passages.
 */
export type Ledger = Map<string, string[]>;

export interface Slot {
  /** The source's passage. */
  from: string;
  /** What was written for it. Empty while that is only a copy. */
  wrote: string;
  /** Where the links that were written lead. Empty without any. */
  links: string;
}

export function digest(text: string, length: number = 5): string {
  const bytes = hash('sha256', text, 'binary');
  let digits = '';
  for (let at = 0; at < length; at++) digits += DIGITS[bytes.charCodeAt(at) % DIGITS.length];
  return digits;
}

export function slotOf(entry: string): Slot {
  const [from = '', wrote = '', links = ''] = entry.split('.');
  return { from, wrote, links };
}

export function entryOf({ from, wrote, links }: Slot): string {
  return `${from}.${wrote}.${links}`.replace(/\.+$/, '');
}

export function ledgerText(ledger: Ledger): string {
  return [FORMAT, ...[...ledger].map(([key, entries]) => `${key}:${entries.join(',')}`)].join(' ');
}

/** Undefined for a page that was paired by hand, or whose field has been cleared. */
export function parseLedger(text: string, url: string): Ledger | undefined {
  const [format = '', ...records] = text.trim().split(/\s+/);
  if (!/^v\d+$/.test(format)) return undefined;
  if (format !== FORMAT)
    throw new ToolError(
      'UNSUPPORTED',
      `${url} keeps its translation in format ${format}, which this Sitewright does not know. Update Sitewright.`,
    );
  return new Map(
    records.map((record) => {
      const [key = '', entries = ''] = record.split(':');
      return [key, entries.split(',').filter(Boolean)];
    }),
  );
}
