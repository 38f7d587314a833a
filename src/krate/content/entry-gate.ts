import { ToolError } from '../../common/errors.js';
import type { Collection } from './collections.js';
import type { Frontmatter } from './frontmatter.js';
import { misspeltKeys, schemaViolations, unreadableDates } from './schema.js';

const FAULTS_SHOWN = 10;

/** What is wrong with an entry, for a reply. */
export function faultsOf({ data, problems }: Frontmatter, { fields }: Collection): string[] {
  const misread = problems.slice(0, FAULTS_SHOWN).map(({ line, message }) => `Line ${line}: ${message}`);
  return [
    ...misread,
    ...schemaViolations(fields, data).map((violation) => `${violation}.`),
    ...unreadableDates(fields, data),
    ...misspeltKeys(fields, data).slice(0, FAULTS_SHOWN),
  ];
}

/**
 * Refuses an entry that breaks its schema, or YAML that Krate would misread. YAML that was wrong before may
 * stay so, and with `lenient` the schema's violations too: such a file can be repaired step by step.
 */
export function passEntryGate(
  collection: Collection,
  old: Frontmatter | undefined,
  next: Frontmatter,
  lenient: boolean,
): void {
  const tolerated = lenient && old ? schemaViolations(collection.fields, old.data) : [];
  const violates = schemaViolations(collection.fields, next.data).some(
    (violation) => !tolerated.includes(violation),
  );
  if (violates || next.problems.length > (old?.problems.length ?? 0))
    throw new ToolError(
      'VALIDATION',
      `Not written, because it would not be a valid entry of ${collection.name}. ${faultsOf(next, collection).join(' ')}`,
    );
}

/** What to say of an entry that is written all the same. */
export function entryWarnings(collection: Collection, entry: Frontmatter): string[] {
  const faults = faultsOf(entry, collection);
  if (!collection.partlyKnown) return faults;
  return [
    ...faults,
    `The config computes a part of the schema of ${collection.name}, which only a build can check.`,
  ];
}
