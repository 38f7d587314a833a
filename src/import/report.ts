import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../common/hash.js';
import { firstFew } from '../common/paging.js';
import { writeAtomically } from '../workspace/atomic-write.js';
import type { LossCount } from './losses.js';
import type { Relinker } from './relinker.js';
import type { Source } from './source.js';

const REPORT_FORMAT = 1;
const MOST_LISTED = 8;

/** What every import tells. */
export interface ImportSummary {
  source: Source['format'];
  /** Drafts and private entries among the new ones. */
  not_public?: number;
  files?: number;
  /** Entries of an earlier run, which stay as they are. */
  already_there?: number;
  /** Entries that did not fit in this change. The same call adds them. */
  remaining?: number;
  /** The number of files from each host. */
  downloads?: Record<string, number>;
  losses?: LossCount[];
  /** The path of the full report. */
  report?: string;
}

/** Saves a file beside the journal, under a name that follows from its content. Returns its path. */
export function saveBesideJournal(journalFolder: string, name: string, text: string): string {
  const folder = join(journalFolder, 'imports');
  const path = join(folder, `${sha256(text).slice(0, 10)}-${name}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeAtomically(path, text, { mode: 0o600 });
  return path;
}

/** `entries` tell where each new entry went. */
export function reportOf(
  { format, losses }: Source,
  { hosts }: Relinker,
  entries: object[],
  journalFolder: string,
): Pick<ImportSummary, 'downloads' | 'losses' | 'report'> {
  const lines = (rows: object[]): string => `[\n${rows.map((row) => JSON.stringify(row)).join(',\n')}\n]`;
  const text = `{"format": ${REPORT_FORMAT}, "source": "${format}", "losses": ${lines(losses.all())}, "entries": ${lines(entries)}}\n`;
  const summary = losses.summary();
  const busiest = [...hosts].sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1)).slice(0, MOST_LISTED);
  return {
    downloads: hosts.size > 0 ? Object.fromEntries(busiest) : undefined,
    losses: summary.length > 0 ? summary : undefined,
    report: saveBesideJournal(journalFolder, 'report.json', text),
  };
}

/** In place of a diff, which for a whole site would crowd out the losses. */
export function listOfNew(names: string[]): string {
  const lines = names.map((name) => `add ${name}`);
  return (firstFew(lines, MOST_LISTED) ?? []).map((line) => `${line}\n`).join('');
}
