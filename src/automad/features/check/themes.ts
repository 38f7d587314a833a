import type { Place } from '../../../audit/findings.js';
import type { Fault } from '../../../audit/rules.js';
import type { Source } from '../../../audit/source-search.js';
import { ToolError } from '../../../common/errors.js';
import { textOf } from '../../model/document.js';
import type { AutomadSite } from '../../steps/site.js';
import { Theme } from '../../templates/analysis/theme.js';
import { findProblems } from '../../templates/analysis/validate.js';
import type { Code } from '../../templates/syntax/problems.js';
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
        const errors = (await findProblems(theme)).filter(({ severity }) => severity === 'error');
        this.opened.set(key, {
          theme,
          errors: errors.map(({ code, message, fix, path, line, column }) => ({
            code,
            fault: {
              rule: LEAKING.has(code) ? 'site/template-leak' : 'site/template-error',
              message,
              hint: fix,
            },
            place: { theme: key, file: path, line, col: column },
          })),
        });
      } catch (error) {
        if (!(error instanceof ToolError)) throw error;
        this.skipped.add(error.message);
      }
    }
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
    const place = this.placeOf(page);
    const id = `${place.theme}/${place.file}`;
    const template = this.templates.get(id) ?? this.read(place);
    this.templates.set(id, template);
    return template;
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
