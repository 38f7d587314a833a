import { messageOf } from '../../../common/errors.js';
import { isRecord } from '../../../common/records.js';
import { LARGEST_TEMPLATE, MOST_SYNTAX_PROBLEMS } from './limits.js';
import { asWarning, type Code, excerpt, type Problem, problem } from './problems.js';

export const TRANSLATION_FILE = /(?:^|\/)i18n\/([^/]+)\.json$/;

/** What the dashboard shows for fields. A string in `options` names the field whose options are shared. */
export interface FieldTexts {
  labels: Map<string, string>;
  tooltips: Map<string, string>;
  options: Map<string, Record<string, string> | string>;
}

export interface Manifest extends FieldTexts {
  about: Record<string, string>;
  masks: { page: string[]; shared: string[] };
  fieldOrder: string[];
}

export interface Parsed<T> {
  value: T;
  problems: Problem[];
}

const ABOUT = ['name', 'description', 'author', 'license', 'version', 'readme'];

/** As PHP's coercion to a string: numbers and booleans pass, null does not. */
function asText(value: unknown): string | undefined {
  return typeof value === 'object' || value === undefined ? undefined : String(value as string);
}

function asOptions(value: unknown): Record<string, string> | string | undefined {
  if (typeof value === 'string') return value;
  if (typeof value !== 'object' || value === null) return undefined;
  return Object.fromEntries(Object.entries(value).map(([key, label]) => [key, asText(label) ?? key]));
}

/** Reads a JSON object, keeping what has the right type and reporting the rest. */
export class JsonReader {
  readonly problems: Problem[] = [];
  readonly root: Record<string, unknown> = {};

  constructor(
    private readonly text: string,
    invalidJson: Code,
    private readonly codeFor: (section: string) => Code = () => invalidJson,
  ) {
    if (text.length > LARGEST_TEMPLATE) {
      const message = `The file has more than ${LARGEST_TEMPLATE} characters.`;
      this.problems.push(problem('LIMIT_EXCEEDED', 0, message, 'Shorten it.'));
      return;
    }
    try {
      const root: unknown = JSON.parse(text);
      if (isRecord(root)) this.root = root;
      else this.wrongType('', 'The file', 'an object', typeof root !== 'object');
    } catch (error) {
      const offset = Number(/at position (\d+)/.exec(messageOf(error))?.[1] ?? 0);
      const message = `The file is ignored, because it is not JSON: ${excerpt(messageOf(error))}`;
      this.problems.push(
        problem(invalidJson, offset, message, 'Use double quotes, no comments and no last comma.'),
      );
    }
  }

  wrongType(section: string, name: string, expected: string, breaksDashboard: boolean): void {
    if (this.problems.length >= MOST_SYNTAX_PROBLEMS) return;
    const offset = Math.max(0, this.text.indexOf(`"${section}"`));
    const effect = breaksDashboard ? 'makes the dashboard answer 500' : 'cannot be used';
    const message = `${excerpt(name)} has a type that ${effect}.`;
    const found = problem(this.codeFor(section), offset, message, `Make it ${expected}.`);
    this.problems.push(breaksDashboard ? found : asWarning(found));
  }

  /** PHP takes a list and an object alike as an array, and fails on anything else. */
  entries(value: unknown, name: string, expected: string): [string, unknown][] {
    if (typeof value === 'object' && value !== null) return Object.entries(value);
    if (value !== undefined) this.wrongType(name.replace(/\..*/, ''), name, expected, true);
    return [];
  }

  names(value: unknown, name: string): string[] {
    const expected = 'a list of field names';
    const items = this.entries(value, name, expected).map(([, item]) => item);
    const names = items.filter((item) => typeof item === 'string');
    if (names.length < items.length) this.wrongType(name.replace(/\..*/, ''), name, expected, false);
    return names;
  }

  fieldTexts(): FieldTexts {
    return {
      labels: this.byField('labels', asText, 'a string'),
      tooltips: this.byField('tooltips', asText, 'a string'),
      options: this.byField('options', asOptions, 'an object of value: label'),
    };
  }

  private byField<T>(
    section: string,
    read: (value: unknown) => T | undefined,
    expected: string,
  ): Map<string, T> {
    const values = new Map<string, T>();
    for (const [field, given] of this.entries(
      this.root[section],
      section,
      'an object with field names as keys',
    )) {
      const value = read(given);
      if (value === undefined) this.wrongType(section, `${section}.${field}`, expected, false);
      else values.set(field, value);
    }
    return values;
  }
}

export function readManifest(text: string): Parsed<Manifest> {
  const json = new JsonReader(text, 'INVALID_JSON', () => 'INVALID_MANIFEST_TYPE');
  const about: Record<string, string> = {};
  for (const key of ABOUT.filter((name) => name in json.root)) {
    const value = asText(json.root[key]);
    if (value === undefined) json.wrongType(key, key, 'a string', true);
    else about[key] = value;
  }
  const given = new Map(
    json.entries(json.root['masks'], 'masks', 'an object with the lists page and shared'),
  );
  const masks = {
    page: json.names(given.get('page'), 'masks.page'),
    shared: json.names(given.get('shared'), 'masks.shared'),
  };
  const fieldOrder = json.names(json.root['fieldOrder'], 'fieldOrder');
  return { value: { about, masks, fieldOrder, ...json.fieldTexts() }, problems: json.problems };
}

const TRANSLATION_CODES: Record<string, Code> = {
  labels: 'INVALID_I18N_LABELS',
  tooltips: 'INVALID_I18N_TOOLTIPS',
  options: 'INVALID_I18N_OPTIONS',
};

export function readTranslation(text: string): Parsed<FieldTexts> {
  const codeFor = (section: string): Code => TRANSLATION_CODES[section] ?? 'INVALID_I18N_JSON';
  const json = new JsonReader(text, 'INVALID_I18N_JSON', codeFor);
  return { value: json.fieldTexts(), problems: json.problems };
}
