import { type Block, blocksAround, type Call, literalOf, type Node, variablesOf } from '../syntax/nodes.js';
import { asWarning, excerpt, problem } from '../syntax/problems.js';
import { findCycles } from './cycles.js';
import { addTo, isSnippet, type Snippet } from './definitions.js';
import type { Located } from './findings.js';
import type { SourceFile } from './sources.js';
import type { Theme } from './theme.js';

interface IncludeEdge {
  from: SourceFile;
  to: SourceFile;
  offset: number;
}

function* checkIncludeCycles(theme: Theme): Generator<Located> {
  const edgesOf = (from: SourceFile, includes: Iterable<[string, number]>): IncludeEdge[] =>
    [...includes].flatMap(([path, offset]) => {
      const to = theme.sources.file(path);
      return to ? { from, to, offset } : [];
    });
  const unconditional = (file: SourceFile): IncludeEdge[] =>
    edgesOf(
      file,
      file.template.nodes.flatMap((node): [string, number][] =>
        node.kind === 'include' && !node.parent ? [[file.resolve(node.path), node.start]] : [],
      ),
    );
  const searches: [IncludeEdge[][], string][] = [
    [findCycles(theme.ownFiles, unconditional), 'PHP crashes on every page that uses it'],
    [
      findCycles(theme.templates, (file) => edgesOf(file, file.scanIncludes())),
      'the dashboard crashes, as it follows includes even in conditions and comments',
    ],
  ];
  const reported = new Set<SourceFile>();
  for (const [cycles, effect] of searches) {
    for (const cycle of cycles) {
      const last = cycle.at(-1);
      if (!last || cycle.some(({ from }) => reported.has(from))) continue;
      reported.add(last.from);
      const message = `This include leads back to ${theme.relative(last.from.path)}, so ${effect}.`;
      yield [
        last.from.path,
        problem('INCLUDE_CYCLE', last.offset, message, 'Remove it. To recurse, call a snippet.'),
      ];
    }
  }
}

interface CallEdge {
  from: Snippet;
  to: Snippet;
  call: Call;
  /** The blocks between the snippet and the call. */
  within: (Node & Block)[];
}

function isPagelistLoop({ keyword, subject }: Block): boolean {
  return keyword === 'foreach' && subject === 'pagelist';
}

function isPagelistCall(node: Node): node is Node & Call {
  return node.kind === 'call' && /^(?:new)?pagelist$/i.test(node.name);
}

/** Whether a tag may point the page list at the page being visited by the loop. */
function movesPagelist(node: Node): boolean {
  if (!isPagelistCall(node)) return node.kind === 'include';
  const [type, context] = ['type', 'context'].map(
    (name) => node.options.find(({ key }) => key.text === name)?.value,
  );
  return context ? !literalOf(context)?.startsWith('/') : type !== undefined;
}

/** A list of children that is set up before the first call follows the loop by itself. */
function startsMoving(snippet: Snippet, theme: Theme): boolean {
  const anywhere = (): boolean =>
    theme.ownFiles.some(({ template }) =>
      template.nodes.some((node) => isPagelistCall(node) && movesPagelist(node)),
    );
  const { nodes } = snippet.file.template;
  const first = nodes.findIndex(
    (node) =>
      node.kind === 'call' &&
      node.name === snippet.block.subject &&
      !blocksAround(node).includes(snippet.block),
  );
  const list = nodes.slice(0, Math.max(0, first)).findLast(isPagelistCall);
  return list ? movesPagelist(list) : anywhere();
}

/** A test of anything but the list's own length, such as a depth, may end the recursion. */
function mayEnd(block: Node & Block): boolean {
  return block.keyword === 'if' && variablesOf(block).some(({ name }) => !name.startsWith(':pagelist'));
}

function* checkSnippetCycles(theme: Theme): Generator<Located> {
  const { snippets } = theme.definitions;
  const all = new Map([...snippets.values()].flat().map((snippet) => [snippet.block, snippet]));
  const calls = new Map<Snippet, CallEdge[]>();
  const moving = new Set<Snippet>();
  for (const node of theme.ownFiles.flatMap((file) => file.template.nodes)) {
    if (node.kind !== 'call' && node.kind !== 'include') continue;
    const around = blocksAround(node);
    const owner = around.find(isSnippet);
    const from = owner && all.get(owner);
    if (!from) continue;
    if (movesPagelist(node)) moving.add(from);
    if (node.kind !== 'call') continue;
    // Of a name defined twice, only a call from its own body is sure to reach a given definition.
    const targets = snippets.get(node.name) ?? [];
    const to = node.name === owner.subject ? from : targets.length === 1 ? targets[0] : undefined;
    if (to) addTo(calls, from, { from, to, call: node, within: around.slice(0, around.indexOf(owner)) });
  }
  const lastEdges = (follows: (edge: CallEdge) => boolean, counts: (edge: CallEdge) => boolean): CallEdge[] =>
    findCycles(all.values(), (snippet) => (calls.get(snippet) ?? []).filter(follows)).flatMap(
      (cycle) => cycle.findLast(counts) ?? [],
    );

  const isUnconditional = ({ within }: CallEdge): boolean => within.length === 0;
  for (const { from, call } of lastEdges(isUnconditional, isUnconditional)) {
    const message = `${excerpt(call.name)} leads back to itself with no condition, so PHP runs out of memory.`;
    const fix = 'Rename the snippet, or put the call in an if or foreach that ends.';
    yield [from.file.path, problem('ENDLESS_RECURSION', call.start, message, fix)];
  }
  const loops = ({ within }: CallEdge): boolean => within.some(isPagelistLoop);
  const stays = ({ from, within }: CallEdge): boolean =>
    !moving.has(from) && !within.some(mayEnd) && !calls.get(from)!.some(({ to }) => moving.has(to));
  for (const { from, to, call } of lastEdges(stays, loops)) {
    if (startsMoving(from, theme) || startsMoving(to, theme)) continue;
    const message = `${excerpt(call.name)} recurses over a page list that it never moves; with a fixed context, that never ends.`;
    const fix = "Start the snippet with <@ newPagelist { type: 'children' } @>.";
    yield [from.file.path, asWarning(problem('ENDLESS_RECURSION', call.start, message, fix))];
  }
}

export function* checkRecursion(theme: Theme): Generator<Located> {
  yield* checkIncludeCycles(theme);
  yield* checkSnippetCycles(theme);
}
