import { posix } from 'node:path';
import {
  type Block,
  blocksAround,
  type Call,
  type Include,
  literalOf,
  type Node,
  type Option,
  type Value,
  type Variable,
  variablesOf,
} from '../syntax/nodes.js';
import { NUMERIC } from '../syntax/options.js';
import { asWarning, excerpt, type Problem, problem } from '../syntax/problems.js';
import { IMAGE_OPTIONS, RESERVED_FIELDS, TOOLBOX, toolboxFunction } from '../syntax/vocabulary.js';
import { isSnippet } from './definitions.js';
import type { SourceFile } from './sources.js';
import type { Theme } from './theme.js';

/** Above about this many bytes, the engine's pattern for a block that may have an else gives up. */
const LARGEST_BLOCK = 500_000;
const KEEPS_TEXT = /^(?:def|escape|sanitize|slug|stripTags|strtolower|strtoupper|ucwords)$/i;
const MOST_ASSIGNMENTS = 50;
const PAGELIST_TYPES = ['children', 'siblings', 'related', 'breadcrumbs'];

function* checkInclude({ path, start }: Include, file: SourceFile, theme: Theme): Generator<Problem> {
  const target = file.resolve(path);
  const found = theme.sources.lookUp(target);
  if (found === 'unreadable') {
    const message = `${excerpt(path)} was not checked: it is outside the themes folder, or may not be read.`;
    yield problem('UNREADABLE_FILE', start, message, 'Check it by hand.');
  }
  if (found !== 'missing') return;
  const fromHere = (other: string): string =>
    posix.relative(posix.dirname(file.path), `${theme.key}/${other}`);
  const inTheme = posix.normalize(path.replace(/^\/+/, ''));
  const near = theme.paths.has(inTheme)
    ? `Did you mean ${fromHere(inTheme)}? `
    : theme.suggest(path, () => [...theme.paths].map(fromHere));
  const message = `There is no ${excerpt(theme.relative(target))}, so nothing is included.`;
  const missing = problem('MISSING_INCLUDE', start, message, `${near}Paths start at the including file.`);
  yield isOptionalPart(target, theme) ? { ...missing, severity: 'info', fix: 'None needed.' } : missing;
}

/** Standard Lite includes these parts without shipping them, and renders well without. */
function isOptionalPart(target: string, theme: Theme): boolean {
  const parts = /\/(?:components\/(?:banner|toc)|lib\/customizeColors)\.php$/;
  return theme.composerJson.root['name'] === 'automad/standard-lite' && parts.test(target);
}

function unknownCall({ name, start }: Call, file: SourceFile, theme: Theme): Problem {
  const { definitions } = theme;
  const shown = excerpt(name);
  const isFile = theme.sources.lookUp(file.resolve(`${name}.php`)) !== 'missing';
  if (!isFile && name.includes('/')) {
    const message = `The extension ${shown} is not among the packages, so it may print nothing.`;
    return problem('UNKNOWN_EXTENSION', start, message, 'Install it, unless Composer autoloads it.');
  }
  const fix = (): string => {
    if (isFile) return `An include needs its extension: <@ ${shown}.php @>.`;
    if (RESERVED_FIELDS.has(name) || definitions.read.has(name)) return `Print a field with @{ ${shown} }.`;
    const known = (): string[] => [
      ...definitions.snippets.keys(),
      ...definitions.functions.keys(),
      ...TOOLBOX.map((tool) => tool.name),
    ];
    return `${theme.suggest(name, known)}Define it with <@ snippet ${shown} @> or func().`;
  };
  const found = problem(
    'UNKNOWN_CALL',
    start,
    `No snippet or function is named ${shown}, so it prints nothing.`,
    fix(),
  );
  return definitions.complete ? found : asWarning(found);
}

function* checkOptionNames(options: Option[], known: readonly string[], theme: Theme): Generator<Problem> {
  for (const { key } of options) {
    const name = literalOf(key);
    if (name === undefined || known.includes(name)) continue;
    const fix = theme.suggest(name, () => known).trim() || `The options are ${known.join(', ')}.`;
    yield problem('IGNORED_OPTION', key.start, `The option ${excerpt(name)} is ignored here.`, fix);
  }
}

/** Whether a condition around the tag tests the variable against a pattern. */
function isVetted(name: string, node: Node): boolean {
  return blocksAround(node).some(
    (block) =>
      block.keyword === 'if' &&
      variablesOf(block).some(
        (tested) => tested.name === name && tested.pipes.some((pipe) => pipe.name.toLowerCase() === 'match'),
      ),
  );
}

/** The query parameter whose text can reach a value as it is: directly, as a default, or through `set`. */
function rawQueryIn(
  value: Value,
  node: Node,
  theme: Theme,
  seen: Set<string> = new Set(),
): string | undefined {
  for (const { name, pipes } of value.variables) {
    if (!pipes.every((pipe) => KEEPS_TEXT.test(pipe.name)) || isVetted(name, node)) continue;
    if (name.startsWith('?')) return name;
    const assigned =
      seen.has(name) || seen.add(name).size > MOST_ASSIGNMENTS
        ? []
        : (theme.definitions.assigned.get(name) ?? []);
    const defaults = pipes.flatMap((pipe) => pipe.values.map((given) => ({ node, value: given })));
    for (const origin of [...assigned, ...defaults]) {
      const query = rawQueryIn(origin.value, origin.node, theme, seen);
      if (query) return query;
    }
  }
  return undefined;
}

function* checkPagelistOption({ key, value }: Option, call: Node, theme: Theme): Generator<Problem> {
  const text = literalOf(value);
  if (key.text === 'type' && text && !PAGELIST_TYPES.includes(text) && !/^(?:all|false)$/.test(text)) {
    const fix =
      theme.suggest(text, () => PAGELIST_TYPES).trim() || `Use ${PAGELIST_TYPES.join(', ')} or false.`;
    yield problem('IGNORED_OPTION', value.start, `The unknown type ${excerpt(text)} lists all pages.`, fix);
  }
  if (!/^(?:limit|page|offset)$/.test(key.text)) return;
  if (text && !NUMERIC.test(text) && !/^(?:true|false)$/.test(text)) {
    const message = `${key.text}: ${excerpt(text)} is not a number, so the page answers 500.`;
    yield problem('INVALID_OPTION_VALUE', value.start, message, 'Give a number, or false for none.');
  }
  const query = rawQueryIn(value, call, theme);
  if (query) {
    const message = `A visitor who sends text as ${excerpt(query)} gets a 500.`;
    yield problem('UNSAFE_VALUE', value.start, message, 'End the variable with | +0 to make it a number.');
  }
}

function* checkAssignment({ key, value }: Option): Generator<Problem> {
  if (literalOf(value) === '') {
    const message = `An empty value is dropped, so ${excerpt(key.text)} keeps its old one.`;
    yield problem('INEFFECTIVE_SET', value.start, message, 'Set it to false.');
  } else if (/^(?:title|url|template)$/.test(key.text)) {
    const message = `set cannot change ${key.text}: the page's own value wins.`;
    yield problem('INEFFECTIVE_SET', key.start, message, 'Use a name of your own, such as :heading.');
  }
}

/** Automad renders twice, and in the first pass every value made by `set` is still empty. */
function isEmptyInFirstPass({ name, pipes }: Variable, theme: Theme): boolean {
  return pipes.length === 0 && name.startsWith(':') && theme.definitions.assigned.has(name);
}

/** Which way the first pass takes at the nearest `if` that tests nothing but one `set` value. */
function firstPassDecision(node: Node, theme: Theme): 'enters' | 'skips' | undefined {
  let child = node;
  for (const block of blocksAround(node)) {
    const variable =
      block.keyword === 'if' && block.values.length === 1 ? block.values[0]?.variables[0] : undefined;
    if (variable && isEmptyInFirstPass(variable, theme)) {
      return block.negated.length > 0 !== child.inElse ? 'enters' : 'skips';
    }
    child = block;
  }
  return undefined;
}

function* checkCall(call: Node & Call, file: SourceFile, theme: Theme): Generator<Problem> {
  const { snippets, functions } = theme.definitions;
  const tool = toolboxFunction(call.name);
  if (snippets.has(call.name)) {
    if (call.options.length === 0 || tool || functions.has(call.name)) return;
    const fix = 'Pass values with <@ set { :name: … } @> before the call.';
    yield problem('IGNORED_OPTION', call.start, `The snippet ${excerpt(call.name)} takes no options.`, fix);
  } else if (!tool) {
    if (!functions.has(call.name) && !theme.hasExtension(call.name)) yield unknownCall(call, file, theme);
  } else {
    if (tool.options) yield* checkOptionNames(call.options, tool.options, theme);
    for (const option of call.options) {
      if (tool.name === 'set') yield* checkAssignment(option);
      if (/pagelist$/i.test(tool.name)) yield* checkPagelistOption(option, call, theme);
    }
    if (tool.name === 'redirect' && firstPassDecision(call, theme) === 'enters') {
      const message = "This redirects whatever set has stored: set does nothing in Automad's first pass.";
      yield problem('EARLY_REDIRECT', call.start, message, 'Test the field itself in the condition.');
    }
  }
}

function* checkBlock(block: Node & Block, file: SourceFile, theme: Theme): Generator<Problem> {
  const { keyword, subject, options, branches, start } = block;
  if (options.length > 0 && subject && subject !== 'filelist') {
    const fix =
      subject === 'pagelist' ? 'Put them in <@ newPagelist { … } @> before the loop.' : 'Remove them.';
    yield problem('IGNORED_OPTION', start, `Options of ${keyword} only resize images.`, fix);
  } else yield* checkOptionNames(options, IMAGE_OPTIONS, theme);

  const mayHaveElse = keyword !== 'for' && keyword !== 'snippet';
  if (mayHaveElse && Buffer.byteLength(file.text.slice(start, branches.at(-1)?.end)) > LARGEST_BLOCK) {
    yield problem(
      'BLOCK_TOO_LARGE',
      start,
      'A block this large empties the page.',
      'Move its body into an include.',
    );
  }
  const isLoop = keyword === 'for' || keyword === 'foreach';
  if (
    !isLoop &&
    branches.some((branch) => branch.end === branch.start + 1 && file.text[branch.start] === '0')
  ) {
    yield problem(
      'ZERO_OUTPUT',
      start,
      'A block whose whole output is 0 prints nothing.',
      'Write &#48; instead.',
    );
  }
  const isOverride = isSnippet(block) && (theme.definitions.snippets.get(block.subject)?.length ?? 0) > 1;
  if (isOverride && firstPassDecision(block, theme) === 'skips') {
    const message = 'This override never applies: snippets are collected before set has any effect.';
    yield problem('OVERRIDE_IGNORED', start, message, 'Move the condition into the snippet.');
  }
}

export function* checkStatements(file: SourceFile, theme: Theme): Generator<Problem> {
  for (const node of file.template.nodes) {
    if (node.kind === 'include') yield* checkInclude(node, file, theme);
    if (node.kind === 'call') yield* checkCall(node, file, theme);
    if (node.kind === 'block') yield* checkBlock(node, file, theme);
  }
}
