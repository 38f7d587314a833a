import fc from 'fast-check';

const pick = fc.constantFrom;
const joined = (...parts: (string | fc.Arbitrary<string>)[]) =>
  fc
    .tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part)))
    .map((all) => all.join(''));
const listOf = (item: fc.Arbitrary<string>, separator: string, minLength: number, maxLength: number) =>
  fc.array(item, { minLength, maxLength }).map((items) => items.join(separator));

const gap = pick('', ' ', ' ', '\n', '\r\n\t', ' <# note #> ');
const space = pick(' ', '  ', '\n');
const number = pick('1', '2', '1.5');
const text = pick("'a b'", '"x, y"', '"it\'s"', "'a | b'", '"{ü}"', '"@{ title }"', '"a\\"b"');
const tag = (...parts: (string | fc.Arbitrary<string>)[]) =>
  joined(pick('<@', '<@~'), gap, ...parts, gap, pick('@>', '~@>'));

export function variable(depth: number): fc.Arbitrary<string> {
  const inner = depth > 0 ? [variable(depth - 1)] : [];
  const argument = joined(gap, fc.oneof(text, number, pick('word', 'true'), ...inner), gap);
  const pipe = fc.oneof(
    pick('stripTags', 'strtoupper', '80', 'def()'),
    joined('def', gap, '(', listOf(argument, ',', 1, 2), ')'),
    joined(pick('+', '-', '*'), gap, fc.oneof(number, ...inner)),
  );
  const pipes = listOf(joined('|', gap, pipe, gap), '', 0, 2);
  return joined('@{', gap, pick('title', 'no', ':level', '?q', 'a.b-c'), gap, pipes, '}');
}

const operand = fc.oneof(variable(1), text, number);
const term = fc.oneof(
  joined(pick('', '!', 'not ', 'NOT\n'), variable(1)),
  joined(operand, gap, pick('=', '!=', '< ', '<=', '>', '>='), gap, operand),
);
const condition = joined(term, listOf(joined(space, pick('and', 'or', 'AND'), space, term), '', 0, 2));
const optionValue = fc.oneof(text, number, pick('word', 'false', '@{ title }', "@{no|def('x')}"));
const option = (key: string) =>
  joined(gap, pick(key, `:${key}`, `"${key}"`), gap, ':', gap, optionValue, gap);

/** A call of the function "probe" with two options. */
export const call = tag('probe', gap, '{', option('a'), ',', option('b'), pick('', ','), '}');

const head = fc.oneof(
  joined(pick('if', 'IF'), space, condition),
  joined(
    'foreach',
    space,
    'in',
    space,
    pick('tags', 'Filters', '"*.png"', '"*.png" { width: 2 }', '@{ no }'),
  ),
  joined('with', space, pick('"/"', "'/'", 'next', '@{ url }')),
);

export function template(depth: number): fc.Arbitrary<string> {
  const leaves = [pick('text', '<p>é</p>', '\n', '<# <@ if #>', '{ }', '<@{ title }>'), variable(2), call];
  if (depth === 0) return listOf(fc.oneof(...leaves), ' ', 0, 2);
  const body = template(depth - 1);
  const block = fc.oneof(
    joined(tag(head), body, fc.oneof(fc.constant(''), joined(tag('else'), body)), tag('end')),
    joined(tag('for', space, number, space, 'to', space, pick('2', '@{ :level | +2 }')), body, tag('END')),
  );
  return listOf(fc.oneof(block, ...leaves), ' ', 0, 3);
}

/** One construct whose every part is evaluated, so that a fault anywhere in it shows. */
export const construct = fc.oneof(variable(2), call, joined(tag(head), 'A', tag('else'), 'B', tag('end')));

export const fragment = pick(
  '<@',
  '@>',
  '@{',
  '}',
  '{',
  '<#',
  '#>',
  '~',
  '|',
  '(',
  ')',
  ',',
  ':',
  '"',
  "'",
  '\\',
  ' ',
  '\n',
  '.',
  '/',
  '-',
  '!',
  '=',
  '0',
  'a',
  'é',
  '\u00a0',
  'if ',
  'else',
  'end',
  'not ',
  ' and ',
  '<@ end @>',
  '<@ else @>',
);

/** The text with one small slip in it. */
export function mistyped(source: fc.Arbitrary<string>) {
  return fc
    .tuple(source, fc.noBias(fc.nat()), fc.nat(2), fc.oneof(fc.constant(''), fragment))
    .map(([original, at, removed, inserted]) => {
      const cut = at % (original.length + 1);
      return original.slice(0, cut) + inserted + original.slice(cut + removed);
    });
}

export const noise = listOf(
  fc.oneof(
    fragment,
    fragment,
    pick(
      '<?php ',
      '?>',
      '<?= ',
      '/*',
      '*/',
      '//',
      '<<<A\n',
      '\nA',
      'func(',
      '<script>',
      '{{',
      '{%',
      '`',
      '\0',
    ),
    pick(
      '<@ snippet s @>',
      '<@ s @>',
      '<@ page.php @>',
      '<@ ../x.php @>',
      '<@ set {',
      '<@ if @{ a } @>',
      '@{ a |',
    ),
    fc.string({ unit: 'binary', maxLength: 3 }),
  ),
  '',
  0,
  40,
);
