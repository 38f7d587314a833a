import { posix } from 'node:path';
import type { Node } from '../syntax/nodes.js';
import { excerpt, problem } from '../syntax/problems.js';
import { toolboxFunction } from '../syntax/vocabulary.js';
import { isSnippet, phpLoadsFiles } from './definitions.js';
import type { Located } from './findings.js';
import type { SourceFile } from './sources.js';
import type { Theme } from './theme.js';

/** Each root template, with the files that make up its pages. */
type Pages = Map<SourceFile, Set<SourceFile>>;

function filesWhere(files: Iterable<SourceFile>, test: (file: SourceFile) => boolean): Set<SourceFile> {
  return new Set([...files].filter(test));
}

function overlap(a: Set<SourceFile>, b: Set<SourceFile>): boolean {
  const [smaller, larger] = a.size < b.size ? [a, b] : [b, a];
  return [...smaller].some((file) => larger.has(file));
}

/** A snippet whose file no template includes is as good as undefined. */
function* checkDefinitionsIncluded(theme: Theme, pages: Pages): Generator<Located> {
  const { definitions } = theme;
  if (!definitions.complete) return;
  const named = theme.ownFiles.filter(({ path }) => definitions.namedInPhp.has(posix.basename(path)));
  for (const file of theme.ownFiles) {
    const users = [...pages].filter(([, files]) => files.has(file)).map(([template]) => template);
    if (users.length === 0) continue;
    const loaded = theme.sources.reachedFrom([...users, ...named], 'engine');
    const checked = new Set<string>();
    for (const node of file.template.nodes) {
      if (node.kind !== 'call' || checked.has(node.name) || toolboxFunction(node.name)) continue;
      checked.add(node.name);
      const defining = definitions.filesDefining(node.name);
      const [first] = defining;
      if (!first || defining.some((other) => loaded.has(other))) continue;
      const message = `${excerpt(node.name)} prints nothing: no template that gets here includes its definition.`;
      const fix = `Add <@ ${posix.relative(posix.dirname(file.path), first.path)} @>.`;
      yield [file.path, problem('DEFINITION_NOT_INCLUDED', node.start, message, fix)];
    }
  }
}

/** The last definition wins, so an override must follow the include that brings the original. */
function* checkOverrideOrder(file: SourceFile, theme: Theme): Generator<Located> {
  const includedLater = new Set([file]);
  const winners = new Map<string, SourceFile>();
  const topLevel = (nodes: Node[]): Node[] => nodes.filter((node) => !node.parent);
  const nodes = topLevel(file.template.nodes);
  const firstSnippet = nodes.findIndex(isSnippet);
  for (const node of firstSnippet < 0 ? [] : nodes.slice(firstSnippet).reverse()) {
    const included = node.kind === 'include' ? theme.sources.file(file.resolve(node.path)) : undefined;
    const queue = included ? [included] : [];
    for (const later of queue) {
      if (includedLater.has(later)) continue;
      includedLater.add(later);
      queue.push(...theme.sources.includesOf(later, 'engine'));
      for (const { subject } of topLevel(later.template.nodes).filter(isSnippet)) winners.set(subject, later);
    }
    const winner = isSnippet(node) && winners.get(node.subject);
    if (!winner) continue;
    const message = `${theme.relative(winner.path)} defines this snippet again further down, and wins.`;
    yield [
      file.path,
      problem('OVERRIDE_IGNORED', node.start, message, 'Move the snippet below the include.'),
    ];
  }
}

function* checkHeads(theme: Theme, pages: Pages): Generator<Located> {
  const files = theme.sources.reachedFrom(theme.rootFiles, 'engine');
  const mayHaveHead = filesWhere(files, (file) => /<head>/i.test(file.text) || phpLoadsFiles(file));
  const needsHead = filesWhere(
    files,
    ({ template }) =>
      /<(?:html|body)[\s>]/i.test(template.markup) ||
      (!template.markup.includes('<?xml') &&
        template.nodes.some(
          (node) => node.kind === 'variable' && node.name[0] === '+' && node.pipes.length === 0,
        )),
  );
  for (const [template, parts] of pages) {
    if (overlap(parts, mayHaveHead) || !overlap(parts, needsHead) || !theme.definitions.complete) continue;
    const message = 'Pages have no plain <head>, so Automad adds no CSS or JS, and image blocks stay blank.';
    yield [
      template.path,
      problem('MISSING_HEAD', undefined, message, 'Start with <html><head>, with no attributes on head.'),
    ];
  }
}

/** Checks of what templates and their includes add up to. */
export function* checkPages(theme: Theme): Generator<Located> {
  const pages: Pages = new Map(
    theme.rootFiles.map((file) => [file, theme.sources.reachedFrom([file], 'engine')]),
  );
  yield* checkDefinitionsIncluded(theme, pages);
  for (const file of theme.ownFiles) yield* checkOverrideOrder(file, theme);
  yield* checkHeads(theme, pages);
}
