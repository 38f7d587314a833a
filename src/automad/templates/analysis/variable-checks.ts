import {
  type Block,
  blocksAround,
  literalOf,
  type Node,
  type Pipe,
  type Variable,
  variablesOf,
} from '../syntax/nodes.js';
import { excerpt, type Problem, problem } from '../syntax/problems.js';
import { PIPE_FUNCTIONS, RESERVED_FIELDS, RUNTIME_VARIABLES } from '../syntax/vocabulary.js';
import type { SourceFile } from './sources.js';
import type { Theme } from './theme.js';

const KNOWN_PIPES = new Set(PIPE_FUNCTIONS.map((name) => name.toLowerCase()));
const RESERVED_BY_LOWER_CASE = new Map([...RESERVED_FIELDS].map((name) => [name.toLowerCase(), name]));
const FOREIGN_PIPES = new Map(
  Object.entries({
    default: 'def',
    upper: 'strtoupper',
    upcase: 'strtoupper',
    uppercase: 'strtoupper',
    lower: 'strtolower',
    downcase: 'strtolower',
    lowercase: 'strtolower',
    capitalize: 'ucwords',
    date: 'dateFormat',
    truncate: 'shorten',
    length: 'strlen',
    slugify: 'slug',
    strip_html: 'stripTags',
  }),
);
const CLOSING_DELIMITERS: Record<string, string> = { '(': ')', '[': ']', '{': '}', '<': '>' };
const NEVER_A_DATE = /^(?:title|url|sitename|tags|(?:text|image|color|checkbox)(?:[A-Z].*)?|\+.*)$/;

/** The name that was surely or probably meant, for a name that is always or probably empty. */
function misspelling(
  name: string,
  { definitions, manifest }: Theme,
): { meant: string; sure: boolean } | undefined {
  if (name === ':mtime') return { meant: ':lastModified', sure: true };
  if (name.startsWith(':')) {
    return RESERVED_FIELDS.has(name.slice(1)) ? { meant: name.slice(1), sure: true } : undefined;
  }
  if (manifest.value.labels.has(name) || /^[?%+]/.test(name)) return undefined;
  const [, owner, property = name] = /^(page|site|item|post|shared|this)\.(.+)$/i.exec(name) ?? [];
  const reserved = RESERVED_BY_LOWER_CASE.get(property.toLowerCase());
  if (owner || reserved) return { meant: reserved ?? property, sure: false };
  if (name === 'main' || definitions.read.has(`+${name}`)) return { meant: `+${name}`, sure: false };
  return undefined;
}

function* checkName({ name, start, pipes }: Variable, theme: Theme): Generator<Problem> {
  const { assigned, namedInPhp, complete } = theme.definitions;
  if (RESERVED_FIELDS.has(name) || RUNTIME_VARIABLES.has(name) || assigned.has(name) || namedInPhp.has(name))
    return;
  const tag = `@{ ${excerpt(name)} }`;
  const { meant, sure } = misspelling(name, theme) ?? {};
  if (meant) {
    const message = `${tag} is ${sure ? 'always empty' : 'empty unless a page stores exactly that name'}.`;
    const found = problem('UNKNOWN_VARIABLE', start, message, `Write @{ ${excerpt(meant)} }.`);
    // A theme for both versions of Automad falls back from one name to the other.
    const hasFallback = pipes[0]?.name === 'def';
    yield sure && complete && !hasFallback ? { ...found, severity: 'error' } : found;
  } else if (name.startsWith(':')) {
    const near = theme.suggest(name, () => [...RUNTIME_VARIABLES, ...assigned.keys()]);
    const fix = `${near}Give it a value with set, or drop the colon for a page field.`;
    yield problem('UNKNOWN_VARIABLE', start, `Neither Automad nor the theme sets ${tag}.`, fix);
  }
}

function unknownPipe({ name, start }: Pipe, theme: Theme): Problem {
  if (name.includes('/')) {
    const message = `The pipe extension ${excerpt(name)} is not among the packages.`;
    return problem('UNKNOWN_EXTENSION', start, message, 'Install it, unless Composer autoloads it.');
  }
  const usual = FOREIGN_PIPES.get(name.toLowerCase());
  const near = usual ? `Use ${usual}.` : theme.suggest(name, () => PIPE_FUNCTIONS).trim();
  const message = `There is no pipe function ${excerpt(name)}, so the value stays as it is.`;
  return problem('UNKNOWN_PIPE', start, message, near || `Use one of ${PIPE_FUNCTIONS.join(', ')}.`);
}

function isDelimitedPattern(text: string): boolean {
  const pattern = text.trimStart();
  const open = pattern.charAt(0);
  const close = pattern.lastIndexOf(CLOSING_DELIMITERS[open] ?? open);
  return /[^a-z\d]/i.test(open) && close > 0 && /^[imsxADSUXJunr\s]*$/.test(pattern.slice(close + 1));
}

function wrongArgument({ name, values }: Pipe): [message: string, fix: string] | undefined {
  const first = literalOf(values[0]);
  const lower = name.toLowerCase();
  if (name === '/' && Number(first) === 0)
    return ['Dividing by zero answers 500.', 'Divide by another number.'];
  if (lower === 'shorten' && values.length === 0) {
    return ['shorten without a length answers 500.', 'Write shorten(160).'];
  }
  if (/^(?:ceil|floor|strlen|strtolower|strtoupper)$/.test(lower) && values.length > 0) {
    return [`${name} with an argument answers 500.`, 'Remove the argument.'];
  }
  // A backslash at the start is an escape that Automad resolves first.
  if (
    /^(?:match|replace)$/.test(lower) &&
    first !== undefined &&
    first[0] !== '\\' &&
    !isDelimitedPattern(first)
  ) {
    return [
      `${name} gives nothing, as its pattern is not between delimiters.`,
      `Write '/${excerpt(first)}/'.`,
    ];
  }
  if (lower === 'dateformat' && /%[a-z]/i.test(first ?? '')) {
    return [
      'dateFormat prints the % of an Automad 1 format.',
      "Use the letters of PHP's date(), such as 'j F Y'.",
    ];
  }
  return undefined;
}

const testedNames = new WeakMap<Block, Set<string>>();

/** Whether a condition around the tag looks at the variable. */
function isTested(name: string, node: Node): boolean {
  return blocksAround(node).some((block) => {
    const names = testedNames.get(block) ?? new Set(variablesOf(block).map((tested) => tested.name));
    testedNames.set(block, names);
    return block.keyword === 'if' && names.has(name);
  });
}

/** Pipes that answer 500 for some of the values that an editor or visitor can give. */
function* checkInput(variable: Variable, node: Node): Generator<Problem> {
  const mayBeEmpty = ({ name }: Variable): boolean => !name.startsWith(':') && !isTested(name, node);
  const [first] = variable.pipes;
  if (!first) return;
  if (/^(?:round|ceil|floor)$/i.test(first.name) && mayBeEmpty(variable)) {
    const message = `${first.name} answers 500 when ${excerpt(variable.name)} is empty or not a number.`;
    yield problem('UNSAFE_VALUE', first.start, message, `Make it a number first: | +0 | ${first.name}.`);
  }
  if (first.name.toLowerCase() === 'dateformat' && NEVER_A_DATE.test(variable.name)) {
    const message = `dateFormat answers 500 unless ${excerpt(variable.name)} holds a date.`;
    yield problem('UNSAFE_VALUE', first.start, message, 'Use date, or a field whose name starts with date.');
  }
  for (const { name, start, values } of variable.pipes) {
    const divisor = name === '/' ? values[0]?.variables[0] : undefined;
    if (divisor?.pipes.length === 0 && mayBeEmpty(divisor)) {
      const message = `Dividing answers 500 when ${excerpt(divisor.name)} is empty or 0.`;
      yield problem('UNSAFE_VALUE', start, message, 'Test it with <@ if @> first.');
    }
  }
}

export function* checkVariables(file: SourceFile, theme: Theme): Generator<Problem> {
  for (const node of file.template.nodes) {
    for (const variable of variablesOf(node)) {
      yield* checkName(variable, theme);
      yield* checkInput(variable, node);
      for (const pipe of variable.pipes) {
        const isKnown = KNOWN_PIPES.has(pipe.name.toLowerCase()) || /^(?:\d+|[-+*/])$/.test(pipe.name);
        if (!isKnown && !theme.hasExtension(pipe.name)) yield unknownPipe(pipe, theme);
        const wrong = wrongArgument(pipe);
        if (wrong) yield problem('INVALID_PIPE_ARGUMENT', pipe.start, ...wrong);
      }
    }
  }
}
