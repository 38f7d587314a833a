import type { Place } from '../../../audit/findings.js';
import type { Fault } from '../../../audit/rules.js';
import type { Source } from '../../../audit/source-search.js';
import { ToolError } from '../../../common/errors.js';
import { textOf } from '../../model/document.js';
import type { AutomadSite } from '../../steps/site.js';
import { SourceFile } from '../../templates/analysis/sources.js';
import { checkStatements } from '../../templates/analysis/statement-checks.js';
import { Theme } from '../../templates/analysis/theme.js';
import { findProblems } from '../../templates/analysis/validate.js';
import { checkVariables } from '../../templates/analysis/variable-checks.js';
import { literalOf, type Value } from '../../templates/syntax/nodes.js';
import type { Code, Problem } from '../../templates/syntax/problems.js';
import type { CheckedPage, SiteWide } from './content.js';

const LEAKING = new Set<Code>([
  'INVALID_VARIABLE',
  'INVALID_STATEMENT',
  'UNCLOSED_BLOCK',
  'STRAY_END',
  'STRAY_ELSE',
  'BROKEN_COMMENT',
]);
/** Files for blocks are chosen in the content, so any page may show them. */
const BLOCK_TEMPLATE = /^(blocks|snippets)\//;

export interface ThemeError {
  code: Code;
  fault: Fault;
  place: Place;
}

/** What is known of a page's template. Without the theme's files, that is only its name. */
export interface Template {
  place: { theme: string; file: string };
  /** The template, what it includes, and the theme's files for blocks. */
  sources: Source[];
  errors: ThemeError[];
}

/** The themes that the checked pages use, each read once. */
export class Themes {
  /** Why a theme's files were not read. */
  readonly skipped = new Set<string>();
  private readonly opened = new Map<string, { theme: Theme; errors: ThemeError[] }>();
  private readonly templates = new Map<string, Template>();

  constructor(
    private readonly site: AutomadSite,
    private readonly siteWide: SiteWide,
  ) {}

  async load(pages: CheckedPage[]): Promise<this> {
    for (const key of new Set(pages.map((page) => this.placeOf(page).theme))) {
      try {
        const theme = new Theme(this.site.themes, key);
        const errors = (await findProblems(theme)).filter(
          ({ severity, code }) => severity === 'error' || code === 'UNSAFE_VALUE',
        );
        this.opened.set(key, {
          theme,
          errors: errors.map(({ code, severity, message, fix, path, line, column }) => ({
            code,
            fault: {
              rule: LEAKING.has(code) ? 'site/template-leak' : 'site/template-error',
              message,
              hint: fix,
              severity: severity === 'error' ? severity : 'warning',
            },
            place: { theme: key, file: path, line, col: column },
          })),
        });
      } catch (error) {
        if (!(error instanceof ToolError)) throw error;
        this.skipped.add(error.message);
      }
    }
    for (const page of pages) this.templateOf(page);
    return this;
  }

  get errors(): ThemeError[] {
    return [...this.opened.values()].flatMap(({ errors }) => errors);
  }

  /** Everything in the themes that could name a media file. */
  text(): string {
    return [...this.opened.values()]
      .flatMap(({ theme }) =>
        [...theme.paths].filter((path) => /\.(php|css)$/.test(path)).map((path) => theme.file(path)?.text),
      )
      .join('\n');
  }

  templateOf(page: CheckedPage): Template {
    return this.templateAt(this.placeOf(page));
  }

  templateAt(place: Template['place']): Template {
    const id = `${place.theme}/${place.file}`;
    const template = this.templates.get(id) ?? this.read(place);
    this.templates.set(id, template);
    return template;
  }

  /** The theme's file at a path of the site, if it is one. */
  sourceAt(path: string): Source[] {
    return [...this.opened].flatMap(([key, { theme }]) => {
      const file = path.slice(`/packages/${key}/`.length);
      const text = path.startsWith(`/packages/${key}/`) ? theme.file(file)?.text : undefined;
      return text === undefined ? [] : { text, place: { theme: key, file } };
    });
  }

  /** What the template checks find in the code of a snippet block. */
  problemsIn(snippet: string, page: CheckedPage): Problem[] {
    const { theme } = this.opened.get(this.placeOf(page).theme) ?? {};
    const file = new SourceFile('snippet', Buffer.from(snippet));
    return theme ? [...checkVariables(file, theme), ...checkStatements(file, theme)] : [];
  }

  /** The page lists of the templates in use, with those of their options that are the same on every page. */
  *pageLists(): Generator<{ options: Record<string, Value>; source: Source }> {
    const used = new Set(
      [...this.templates.values()].flatMap(({ sources }) =>
        sources.map(({ place }) => `${place.theme}/${place.file}`),
      ),
    );
    for (const [key, { theme }] of this.opened) {
      for (const { path, text, template } of theme.ownFiles.filter((file) => used.has(file.path))) {
        for (const node of template.nodes) {
          if (node.kind !== 'call' || !/^(new)?pagelist$/i.test(node.name)) continue;
          const fixed = node.options.filter(({ value }) => literalOf(value) !== undefined);
          const options = Object.fromEntries(fixed.map((option) => [option.key.text, option.value]));
          yield { options, source: { text, place: { theme: key, file: theme.relative(path) } } };
        }
      }
    }
  }

  /** A path below packages/ as a file of a theme, which may be another than the page's own. */
  placeOfFile(path: string, page: CheckedPage): Place {
    const { theme } = this.placeOf(page);
    return path.startsWith(`${theme}/`)
      ? { theme, file: path.slice(theme.length + 1) }
      : { file: `packages/${path}` };
  }

  private placeOf({ fields }: CheckedPage): Template['place'] {
    return {
      theme: textOf(fields['theme']) || this.siteWide.theme,
      file: `${textOf(fields['template'])}.php`,
    };
  }

  private read(place: Template['place']): Template {
    const { theme, errors = [] } = this.opened.get(place.theme) ?? {};
    const root = theme?.rootFiles.find(({ path }) => theme.relative(path) === place.file);
    if (!theme || !root) return { place, sources: [], errors: [] };
    const forBlocks = theme.ownFiles.filter(({ path }) => BLOCK_TEMPLATE.test(theme.relative(path)));
    const sources = [...theme.sources.reachedFrom([root, ...forBlocks], 'engine')].map(({ path, text }) => ({
      text,
      place: { theme: place.theme, file: theme.relative(path) },
    }));
    const files = new Set<string | undefined>(sources.map((source) => source.place.file));
    return { place, sources, errors: errors.filter((error) => files.has(error.place.file)) };
  }
}
