import type { FieldTexts } from '../syntax/manifest.js';
import { problem } from '../syntax/problems.js';
import type { Budget } from './budget.js';
import { controlOf, optionsOf, typeOf } from './fields.js';
import { type Finding, findingsOf, type Located } from './findings.js';
import { fieldsIn, LIST_ROOM } from './inventory.js';
import { checkDescriptions, listOf } from './manifest-checks.js';
import type { Scope } from './scope.js';
import type { Theme } from './theme.js';

interface SchemaField {
  name: string;
  type: string;
  /** Only where it differs from `type`. */
  control?: string;
  scope: 'page' | 'shared' | 'hidden' | 'unmasked';
  source: string[];
  label?: string;
  options?: Record<string, string>;
  tooltip?: string;
}

/** A language's labels, options and tooltips, each by field. */
type Sections = Record<string, Record<string, unknown>>;

export interface Schema {
  templates?: string[];
  blocks?: string[];
  locales?: string[];
  warnings?: Finding[];
  fields?: SchemaField[];
  translations?: Record<string, Sections>;
}

/** A mask names what its form hides, so a field in the page mask is edited as shared data. */
function scopeName(hiddenFromPage: boolean, hiddenFromShared: boolean): SchemaField['scope'] {
  if (hiddenFromPage) return hiddenFromShared ? 'hidden' : 'shared';
  return hiddenFromShared ? 'page' : 'unmasked';
}

function sectionsOf({ labels, options, tooltips }: FieldTexts): Sections {
  const sections = Object.entries({ labels, options, tooltips }).filter(([, texts]) => texts.size > 0);
  return Object.fromEntries(sections.map(([name, texts]) => [name, Object.fromEntries<unknown>(texts)]));
}

function* warningsOf(theme: Theme, names: string[]): Generator<Located> {
  yield* checkDescriptions(theme);
  const unprefixed = names.filter((name) => !typeOf(name));
  if (unprefixed.length === 0) return;
  const message = `Without a type prefix, these are plain text: ${listOf(unprefixed)}.`;
  yield [`${theme.key}/`, problem('UNKNOWN_FIELD_PREFIX', undefined, message, 'None needed.')];
}

/** The fields as the dashboard offers them, in its order. Their texts in other languages take a `path` to those. */
export function schemaOf(theme: Theme, scope: Scope, budget: Budget): Schema {
  const manifest = theme.manifest.value;
  const [pageMask, sharedMask] = [new Set(manifest.masks.page), new Set(manifest.masks.shared)];
  const fields = fieldsIn(theme, scope).map(([name, source]): SchemaField => {
    const type = typeOf(name) ?? 'text';
    const control = controlOf(name);
    return {
      name,
      type,
      control: control === type || type === 'block' ? undefined : control,
      scope: scopeName(pageMask.has(name), sharedMask.has(name)),
      source,
      label: manifest.labels.get(name),
      options: optionsOf(name, manifest),
      tooltip: manifest.tooltips.get(name),
    };
  });
  const warnings = findingsOf(
    warningsOf(
      theme,
      fields.map(({ name }) => name),
    ),
    theme,
  );
  const translations = [...theme.translations].filter(([locale]) => scope(`i18n/${locale}.json`));
  const isWhole = scope(undefined);
  if (isWhole && translations.length > 0) budget.leaveOut('translations (in i18n)');
  const blocks = [...theme.paths].filter((path) => /^blocks\/.*\.php$/.test(path));
  return {
    templates: budget.list(
      'templates',
      theme.templates.map(({ path }) => theme.relative(path)),
      LIST_ROOM,
    ),
    blocks: budget.list('blocks', blocks, LIST_ROOM),
    locales: budget.list('locales', [...theme.translations.keys()], LIST_ROOM),
    warnings: budget.list('warnings', warnings, 2 * LIST_ROOM),
    fields: budget.list('fields', fields),
    translations: budget.record(
      'translations',
      (isWhole ? [] : translations).map(([locale, { value }]) => [locale, sectionsOf(value)]),
    ),
  };
}
