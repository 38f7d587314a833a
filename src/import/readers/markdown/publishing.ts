import { posix } from 'node:path';
import picomatch from 'picomatch';
import { isRecord } from '../../../common/records.js';
import type { Workspace } from '../../../workspace/workspace.js';
import { FrontMatter, readSettings, readSplit } from './front-matter.js';
import { CONFIGS, type Layout } from './layout.js';

type Values = Record<string, unknown>;

/** The flags by which the owner of a vault picks the notes to publish. */
const OPT_IN = ['publish', 'dgpublish'];

function recordOf(value: unknown): Values {
  return isRecord(value) ? value : {};
}

function liesIn(pattern: unknown, path: string): boolean {
  const glob = typeof pattern === 'string' ? pattern.replace(/^\.?\/|\/$/g, '') : '';
  return !glob || picomatch.isMatch(path, [glob, `${glob}/**`], { nocase: true });
}

/** Undefined where the front matter does not say. */
export function saysDraft(matter: FrontMatter): boolean | undefined {
  const render = new FrontMatter(recordOf(matter.take('build'))).text('render');
  const answers = [
    ...['draft', 'isdraft', 'headless'].map((name) => matter.flag(name)),
    ...['published', ...OPT_IN]
      .map((name) => matter.flag(name))
      .map((yes) => (yes === undefined ? yes : !yes)),
    render ? /^(never|link|false)$/.test(render) : undefined,
  ];
  return answers.includes(true) || answers.find((answer) => answer !== undefined);
}

export function optsIn(data: Values): boolean {
  const matter = new FrontMatter({ ...data });
  return OPT_IN.some((name) => matter.flag(name));
}

/** What kept a file off the old site, apart from its own front matter. */
export class Publishing {
  private readonly jekyll: Values;
  private readonly templates: unknown[];
  private readonly siteCascades: Values[];
  private readonly cascades = new Map<string, Values[]>();

  constructor(
    private readonly layout: Layout,
    private readonly workspace: Workspace,
  ) {
    const settings = (file: string): Values => {
      const path = posix.join(layout.root, file);
      return this.has(path) ? readSettings(workspace, path) : {};
    };
    this.jekyll = { ...settings('_config.yaml'), ...settings('_config.yml') };
    const hugo = layout.generator === 'hugo' ? CONFIGS.hugo.map(settings) : [];
    // Hugo's own settings cascade from the top.
    this.siteCascades = hugo.flatMap(({ cascade }) => cascade).filter(isRecord);
    this.templates = [
      settings('.obsidian/templates.json')['folder'],
      settings('.obsidian/plugins/templater-obsidian/data.json')['templates_folder'],
    ].filter((folder) => folder && folder !== '/');
  }

  isTemplate(path: string): boolean {
    return this.templates.some((folder) => liesIn(folder, posix.relative(this.layout.root, path)));
  }

  /** `own` is what the file says about being a draft, which wins over what it inherits. */
  reasonToHide(path: string, own: boolean | undefined): string | undefined {
    return this.layout.generator === 'jekyll' ? this.byJekyll(path, own) : this.byHugo(path, own);
  }

  private byJekyll(file: string, own: boolean | undefined): string | undefined {
    const path = posix.relative(this.layout.root, file);
    const list = (name: string): unknown[] => [this.jekyll[name]].flat().filter(Boolean);
    const names = (name: string): boolean => list(name).some((pattern) => liesIn(pattern, path));
    const type = /(?:^|\/)_([^/]+)\//.exec(path)?.[1];
    if (!names('include')) {
      if (names('exclude')) return '_config.yml excludes it';
      const collection = new FrontMatter({ ...recordOf(recordOf(this.jekyll['collections'])[type ?? '']) });
      // Many sites get "_pages" from the settings of their theme.
      if (type && !/^(posts|drafts|pages)$/.test(type) && !collection.flag('output'))
        return `Jekyll makes no pages of _${type}`;
    }
    const inherited = list('defaults')
      .map((rule) => ({
        scope: recordOf(recordOf(rule)['scope']),
        values: recordOf(recordOf(rule)['values']),
      }))
      .filter(
        ({ scope }) =>
          liesIn(scope['path'], path) && [undefined, type ?? 'pages'].includes(scope['type'] as string),
      )
      .map(({ scope, values }) => ({
        depth: ((scope['path'] as string) ?? '').length,
        isDraft: saysDraft(new FrontMatter({ ...values })),
      }))
      .sort((a, b) => a.depth - b.depth)
      .findLast(({ isDraft }) => isDraft !== undefined);
    return own === undefined && inherited?.isDraft ? 'a default in _config.yml' : undefined;
  }

  private byHugo(path: string, own: boolean | undefined): string | undefined {
    const { root, generator } = this.layout;
    const names = posix.relative(root, path).split('/');
    const folders = names.map((_name, at) => posix.join(root, ...names.slice(0, at))).reverse();
    // The top of the content folder is no bundle.
    const bundle = folders
      .slice(0, -2)
      .findLast((folder) => generator === 'hugo' && this.has(`${folder}/index.md`));
    if (bundle && !/^index\.[^/]+$/i.test(posix.relative(bundle, path))) return 'a resource of a page bundle';
    const page = posix
      .relative(posix.join(root, generator ? 'content' : ''), path)
      .replace(/(\/_?index)?\.\w+$/, '');
    const inherited = [...folders.flatMap((folder) => this.cascadesOf(folder)), ...this.siteCascades]
      .filter((values) => liesIn(recordOf(values['target'] ?? values['_target'])['path'], page))
      .map((values) => saysDraft(new FrontMatter({ ...values })))
      .find((isDraft) => isDraft !== undefined);
    return own === undefined && inherited ? 'a cascade above it' : undefined;
  }

  private cascadesOf(folder: string): Values[] {
    if (!this.cascades.has(folder)) {
      const path = posix.join(folder, '_index.md');
      const given = this.has(path) && new FrontMatter(readSplit(this.workspace, path).data).take('cascade');
      this.cascades.set(folder, [given].flat().filter(isRecord));
    }
    return this.cascades.get(folder)!;
  }

  private has(path: string): boolean {
    return this.workspace.permits(path, 'read') && this.workspace.kindOf(path) === 'file';
  }
}
