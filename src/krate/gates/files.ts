import { posix } from 'node:path';
import type { File } from '@babel/types';
import { messageOf, ToolError } from '../../common/errors.js';
import { passParseGate } from '../../workspace/parse-gate.js';
import { checkSyntax } from '../../workspace/syntax-checks.js';
import { collectionsOf, ENTRY_FILE } from '../content/collections.js';
import { entryWarnings, passEntryGate } from '../content/entry-gate.js';
import { readFrontmatter } from '../content/frontmatter.js';
import { API_FOLDER, below, isActionModule, isStrayApiFile, routeOf, shapeOf } from '../project/places.js';
import type { Sources } from '../project/sources.js';
import { MARKDOWN_FILE, mdxProblem } from '../source/markdown.js';
import { hasDefaultExport, nameOf, parseIfValid, SCRIPT_FILE, visit } from '../source/syntax.js';
import type { Change, WrittenFile } from './change.js';

/**
 * What the gates refuse. `no-new-faults` lets a broken file be repaired step by step. `valid-entries` also
 * refuses the schema violations that an entry had before. `warn-only` refuses nothing.
 */
export type Strictness = 'no-new-faults' | 'valid-entries' | 'warn-only';

/** To name them among the params or in a type is no use of them. */
function usesChildren({ program }: File): boolean {
  return visit(program).some(({ node, up }) => {
    if (nameOf(node) !== 'children' || up!.node.type === 'TSPropertySignature') return false;
    const { node: parent, up: outer } = up!;
    return !(parent.type === 'ObjectProperty' && parent.shorthand && outer!.node.type === 'ObjectPattern');
  });
}

/** Judges each file of a change by the place where it ends up. Its methods throw to refuse the whole change. */
export class FileGates {
  private readonly realNames = new Map<string, string | undefined>();

  constructor(
    private readonly change: Change,
    private readonly strictness: Strictness,
    /** The file that the caller asked for, by the name that was used. */
    private readonly target: string,
  ) {}

  async warnings(): Promise<string[]> {
    const { after, written } = this.change;
    this.refuseFilesAsFolders();
    // While the config is broken, no file has a known place.
    const hasPlaces = !after.config.problem;
    if (hasPlaces && this.strictness !== 'warn-only') this.refuseRivals();
    const warnings: string[] = [];
    for (const file of written.values()) {
      if (!file.onlyFollows) warnings.push(...(await this.syntax(file)), ...(await this.mdx(file)));
      if (hasPlaces) warnings.push(...this.entry(file), ...this.page(file));
    }
    return warnings;
  }

  /** A file's path below `dir`, if it lies there. Steps name real files, while `dir` or the target may be a link. */
  private placeIn(dir: string, path: string): string | undefined {
    const names = this.realName(this.target) === path ? [this.target, path] : [path];
    for (const folder of [dir, this.realName(dir) ?? dir]) {
      const rest = names.map((name) => below(folder, name)).find(Boolean);
      if (rest) return posix.join(dir, rest);
    }
    return undefined;
  }

  private realName(name: string): string | undefined {
    const { workspace } = this.change.after.project;
    if (!this.realNames.has(name))
      this.realNames.set(
        name,
        workspace.permits(name, 'read') ? workspace.realName(workspace.locate(name, 'read').real) : undefined,
      );
    return this.realNames.get(name);
  }

  /** The disk cannot tell, when the same change creates both. */
  private refuseFilesAsFolders(): void {
    const files = new Set(this.change.steps.flatMap(({ path, after }) => (after ? path : [])));
    for (const path of files)
      for (let folder = posix.dirname(path); folder !== posix.dirname(folder); folder = posix.dirname(folder))
        if (files.has(folder))
          throw new ToolError(
            'VALIDATION',
            `${folder} cannot be both a file and the folder of ${path}. Rename one.`,
          );
  }

  /** No two pages may serve the same addresses. */
  private refuseRivals(): void {
    const { before, after, steps, origin } = this.change;
    const { pagesDir } = after.config;
    const created = steps.filter((step) => !step.before && /\.([jt]sx?|mdx?)$/.test(step.path));
    const mayServe = (path: string): boolean =>
      ENTRY_FILE.test(path) || Boolean(this.placeIn(pagesDir, path) ?? below(API_FOLDER, path));
    if (!created.some(({ path }) => mayServe(path))) return;
    const { byFile } = after.addresses();
    const shapes = new Map<string, string[]>();
    for (const [path, address] of byFile)
      shapes.set(shapeOf(address), [...(shapes.get(shapeOf(address)) ?? []), path]);
    for (const { path } of created) {
      const route = byFile.get(path) ?? routeOf(this.placeIn(pagesDir, path) ?? '', after.config);
      const shapeBefore = (file: string): string =>
        shapeOf(before.addresses().byFile.get(origin(file)) ?? file);
      const rival =
        route &&
        shapes
          .get(shapeOf(route))
          ?.find(
            (other) => other !== path && !other.endsWith('.go') && shapeBefore(other) !== shapeBefore(path),
          );
      if (rival)
        throw new ToolError(
          'CONFLICT',
          `${rival} serves ${byFile.get(rival)} already. Edit it, or choose another route.`,
        );
    }
  }

  private async syntax({ path, text, former }: WrittenFile): Promise<string[]> {
    if (this.strictness === 'warn-only') {
      const [problem] = await checkSyntax(path, text);
      return problem
        ? [`The file does not parse. ${path}:${problem.line}:${problem.column}: ${problem.message}`]
        : [];
    }
    // A new extension is a new language, which only a file that was broken in its old one may fail.
    const startsAnew =
      former && former.path !== path && (await checkSyntax(former.path, former.text)).length === 0;
    try {
      const warning = await passParseGate(path, startsAnew ? undefined : former?.text, text);
      return warning ? [warning] : [];
    } catch (error) {
      // The frame of code cuts its lines, and half of a hidden value could not be masked.
      if (this.change.after.project.masking().text(text) === text) throw error;
      throw new ToolError('VALIDATION', messageOf(error).split('\n')[0]!);
    }
  }

  private async mdx({ path, text, former }: WrittenFile): Promise<string[]> {
    // A move may rewrite thousands of files, and breaks none.
    const isRelinked = former?.path.endsWith('.mdx') && this.change.hasMoves;
    const problem = path.endsWith('.mdx') && !isRelinked && (await mdxProblem(text));
    return problem
      ? [`The MDX may not build. ${path}:${problem.line}:${problem.column}: ${problem.message}`]
      : [];
  }

  private entry({ path, text, former }: WrittenFile): string[] {
    if (!ENTRY_FILE.test(path)) return [];
    const { before, after } = this.change;
    const { legacy } = after.config;
    const collectionsIn = ({ project, config }: Sources): ReturnType<typeof collectionsOf> =>
      collectionsOf(project.workspace, config);
    const isEntryOf = (name: string, file: string): boolean =>
      ENTRY_FILE.test(file) &&
      collectionsIn(before).some((old) => old.name === name && old.dir && this.placeIn(old.dir, file));
    return collectionsIn(after).flatMap(({ dir, ...collection }) => {
      const place = dir && this.placeIn(dir, path);
      if (!place) return [];
      const old =
        former && isEntryOf(collection.name, former.path) ? readFrontmatter(former.text, legacy) : undefined;
      const next = readFrontmatter(text, legacy);
      const masked = { ...next, data: after.project.masking().value(next.data) };
      if (this.strictness !== 'warn-only')
        passEntryGate(
          collection,
          old && { ...old, data: after.project.masking().value(old.data) },
          masked,
          this.strictness === 'no-new-faults',
        );
      return entryWarnings(collection, masked).map((fault) =>
        place === this.target ? fault : `${place}: ${fault}`,
      );
    });
  }

  private page({ path, text, former, onlyFollows }: WrittenFile): string[] {
    const { before, after } = this.change;
    const { config } = after;
    const place = this.placeIn(config.pagesDir, path);
    if (!place || (onlyFollows && below(before.config.pagesDir, former!.path))) return [];
    if (isStrayApiFile(place, config))
      return [`Krate serves no API route from ${place}. Move it to ${API_FOLDER}.`];
    if (MARKDOWN_FILE.test(path))
      return readFrontmatter(text, config.legacy)
        .problems.slice(0, 10)
        .map(({ line, message }) => `${place}: Line ${line}: ${message}`);
    const route = !(isActionModule(text) && !config.legacy) && routeOf(place, config);
    const role = route ? `the page ${route}` : /\/_layout\.\w+$/.test(place) && 'a layout';
    // Bare markup or a word parses as a script, so the parse gate lets it by.
    const script = role && SCRIPT_FILE.test(path) && parseIfValid(path, text);
    if (!script) return [];
    if (!hasDefaultExport(script))
      return [`${place} is ${role}, but has no "export default" component to show.`];
    const dropsPages = !route && !/\.\.\.\w|\bdefault\b.*\bfrom\b/.test(text) && !usesChildren(script);
    return dropsPages ? [`${place} does not render its children, so the pages in it show nothing.`] : [];
  }
}
