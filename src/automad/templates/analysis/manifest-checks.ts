import { firstFew } from '../../../common/paging.js';
import { excerpt, type Problem, problem } from '../syntax/problems.js';
import { RESERVED_FIELDS } from '../syntax/vocabulary.js';
import { controlOf, optionsOf } from './fields.js';
import type { Located } from './findings.js';
import { NOT_FOUND_TEMPLATE, type Theme } from './theme.js';

const NAMES_SHOWN = 8;

export function listOf(names: string[]): string {
  return firstFew(names.map(excerpt), NAMES_SHOWN)?.join(', ') ?? '';
}

function* checkFields(theme: Theme): Generator<Problem> {
  const { masks, fieldOrder, labels, tooltips, options } = theme.manifest.value;
  const linked = new Set(options.values());
  const mentioned = new Set(
    [masks.page, masks.shared, fieldOrder, [...labels.keys(), ...tooltips.keys()]].flat(),
  );
  const unused = [...mentioned, ...[...options.keys()].filter((name) => !mentioned.has(name))].filter(
    (name) => !theme.fields.has(name) && !RESERVED_FIELDS.has(name) && !linked.has(name),
  );
  if (unused.length > 0) {
    const message = `The dashboard finds no template that uses ${listOf(unused)}.`;
    yield problem('UNUSED_FIELD', undefined, message, 'Correct or remove the names.');
  }
  const hiddenFromShared = new Set(masks.shared);
  const hidden = new Set(masks.page.filter((name) => hiddenFromShared.has(name)));
  const uneditable = [...hidden].filter(
    (name) => theme.fields.has(name) && !theme.definitions.assigned.has(name),
  );
  if (uneditable.length > 0) {
    const message = `Both masks hide ${listOf(uneditable)}, so no form has them.`;
    yield problem(
      'FIELD_HIDDEN_EVERYWHERE',
      undefined,
      message,
      'A mask lists what its form hides. Keep one.',
    );
  }
  const empty = [...theme.fields.keys()].filter(
    (name) => controlOf(name) === 'select' && !hidden.has(name) && !optionsOf(name, theme.manifest.value),
  );
  if (empty.length > 0) {
    const fix = 'Add "options": { "field": { "value": "Label" } }.';
    yield problem(
      'SELECT_WITHOUT_OPTIONS',
      undefined,
      `Editors have nothing to choose for ${listOf(empty)}.`,
      fix,
    );
  }
}

function* checkVersion(theme: Theme): Generator<Problem> {
  const declared = theme.manifest.value.about['version'];
  for (const [name, { root }] of Object.entries({
    package: theme.packageJson,
    composer: theme.composerJson,
  })) {
    const { version } = root;
    if (declared === undefined || typeof version !== 'string' || version === declared) continue;
    const message = `The version is ${excerpt(declared)} here, but ${excerpt(version)} in ${name}.json.`;
    yield problem('METADATA_MISMATCH', undefined, message, 'Use one version.');
  }
}

/** Faults in the JSON files that describe the theme's fields. */
export function* checkDescriptions(theme: Theme): Generator<Located> {
  const translations = [...theme.translations].map(
    ([locale, parsed]) => [`i18n/${locale}.json`, parsed] as const,
  );
  for (const [name, { problems }] of [['theme.json', theme.manifest] as const, ...translations]) {
    const path = `${theme.key}/${name}`;
    for (const found of problems) yield [path, found];
    if (!theme.file(name)?.hasBom) continue;
    const message = 'Automad ignores the whole file, because it starts with a byte order mark.';
    yield [path, problem('FILE_ENCODING', 0, message, 'Save it as UTF-8 without BOM.')];
  }
}

export function* checkManifests(theme: Theme): Generator<Located> {
  const at = (name: string, found: Problem): Located => [`${theme.key}/${name}`, found];
  const isMissing = (name: string): boolean => theme.sources.lookUp(`${theme.key}/${name}`) === 'missing';
  if (isMissing('theme.json')) {
    const message = 'Without a theme.json, Automad does not list the theme.';
    yield at(
      'theme.json',
      problem('MISSING_MANIFEST', undefined, message, 'Write one: { "name": "My theme" }.'),
    );
  }
  if (theme.templates.length === 0) {
    const message = 'There is no page template: no PHP file beside theme.json that a page could use.';
    yield at('', problem('NO_TEMPLATES', undefined, message, 'Write one, such as default.php.'));
  }
  if (isMissing(NOT_FOUND_TEMPLATE)) {
    const message = "A wrong URL shows Automad's bare message.";
    yield at(NOT_FOUND_TEMPLATE, problem('NO_404_TEMPLATE', undefined, message, 'Add this template.'));
  }
  yield* checkDescriptions(theme);
  for (const found of theme.packageJson.problems) yield at('package.json', found);
  for (const found of theme.composerJson.problems) yield at('composer.json', found);
  if (!theme.file('theme.json') || theme.manifest.problems.some(({ code }) => code === 'INVALID_JSON'))
    return;
  for (const found of [...checkFields(theme), ...checkVersion(theme)]) yield at('theme.json', found);
}
