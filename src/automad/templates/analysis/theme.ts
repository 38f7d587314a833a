import { didYouMean } from '../../../common/near-matches.js';
import type { Workspace } from '../../../workspace/workspace.js';
import {
  type FieldTexts,
  JsonReader,
  type Manifest,
  type Parsed,
  readManifest,
  readTranslation,
} from '../syntax/manifest.js';
import { resolveThemeKey } from '../theme-finder.js';
import { addTo, Definitions } from './definitions.js';
import { type PlannedFile, type SourceFile, Sources } from './sources.js';
import { inDashboardOrder } from './template-fields.js';

const LIBRARY_FOLDERS = new Set(['node_modules', 'vendor']);
export const NOT_FOUND_TEMPLATE = 'page_not_found.php';
/** Each suggestion compares a name with every candidate, so their number is bounded. */
const MOST_SUGGESTIONS = 100;

/** All that analyze, validate and schema know of a theme. Reading it runs none of its code. */
export class Theme {
  readonly key: string;
  readonly folder: string;
  readonly sources: Sources;
  /** Relative to the theme, without libraries and hidden files. */
  readonly paths: ReadonlySet<string>;
  readonly manifest: Parsed<Manifest>;
  readonly packageJson: JsonReader;
  readonly composerJson: JsonReader;
  readonly translations = new Map<string, Parsed<FieldTexts>>();
  /** The PHP files beside theme.json, the one for a 404 included. */
  readonly rootFiles: SourceFile[];
  /** Those that a page can choose. */
  readonly templates: SourceFile[];
  /** The theme's PHP files and whatever else of its own they include. */
  readonly ownFiles: SourceFile[];
  readonly definitions: Definitions;
  /** The fields that the dashboard finds, in its order, each with the files that name it. */
  readonly fields: Map<string, string[]>;
  private suggestions: number = 0;

  constructor(
    private readonly themes: Workspace,
    given: string,
    planned?: PlannedFile,
  ) {
    this.key = resolveThemeKey(themes.root, given);
    this.folder = themes.locate(this.key, 'read').real;
    this.sources = new Sources(themes, planned);
    const stored = themes.list({ dir: this.key, skip: LIBRARY_FOLDERS }).map(({ path }) => path);
    const paths = [...new Set(stored.concat(planned?.path ?? []))]
      .map((path) => this.relative(path))
      .filter((path) => !/(^|\/)\./.test(path));
    this.paths = new Set(paths);

    const jsonText = (path: string): string => this.file(path)?.text ?? '{}';
    this.manifest = readManifest(jsonText('theme.json'));
    this.packageJson = new JsonReader(jsonText('package.json'), 'INVALID_JSON');
    this.composerJson = new JsonReader(jsonText('composer.json'), 'INVALID_JSON');
    for (const path of this.paths) {
      const locale = /^i18n\/([^/]+)\.json$/.exec(path)?.[1];
      if (locale) this.translations.set(locale, readTranslation(jsonText(path)));
    }

    const php = paths.filter((path) => path.endsWith('.php')).flatMap((path) => this.file(path) ?? []);
    this.rootFiles = php.filter((file) => !this.relative(file.path).includes('/'));
    this.templates = this.rootFiles.filter((file) => this.relative(file.path) !== NOT_FOUND_TEMPLATE);
    const reached = [...this.sources.reachedFrom(php, 'engine')];
    this.ownFiles = reached.filter((file) => this.owns(file.path));
    this.definitions = new Definitions(reached, this.sources);
    this.fields = this.scanFields();
  }

  owns(path: string): boolean {
    return path.startsWith(`${this.key}/`);
  }

  /** A path below the themes folder, as seen from the theme. */
  relative(path: string): string {
    if (this.owns(path)) return path.slice(this.key.length + 1);
    return '../'.repeat(this.key.split('/').length) + path;
  }

  file(relativePath: string): SourceFile | undefined {
    return this.sources.file(`${this.key}/${relativePath}`);
  }

  /** Unlike `paths`, this sees folders, libraries and hidden files. What may not be read is taken to be there. */
  has(relativePath: string): boolean {
    const path = `${this.key}/${relativePath}`;
    return this.paths.has(relativePath) || !this.themes.permits(path, 'read') || !!this.themes.kindOf(path);
  }

  /** "Did you mean …? ", to put before a fix, or nothing. */
  suggest(wanted: string, candidates: () => Iterable<string>): string {
    const sentence = ++this.suggestions > MOST_SUGGESTIONS ? '' : didYouMean(wanted, candidates());
    return sentence && `${sentence.trim()} `;
  }

  /** Automad loads the extension Vendor/Name from vendor/name/name.php, unless Composer autoloads it. */
  hasExtension(name: string): boolean {
    const path = name.toLowerCase().replace(/^\/+/, '');
    return this.sources.lookUp(`${path}/${path.replace(/.*\//, '')}.php`) !== 'missing';
  }

  private scanFields(): Map<string, string[]> {
    const found = new Map<string, string[]>();
    for (const file of this.sources.reachedFrom(this.templates, 'dashboard')) {
      for (const name of file.scanFields()) addTo(found, name, this.relative(file.path));
    }
    const names = inDashboardOrder(found.keys(), this.manifest.value.fieldOrder);
    return new Map(names.map((name) => [name, found.get(name) ?? []]));
  }
}
