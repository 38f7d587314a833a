import { excerpt, type Problem, problem } from './problems.js';
import type { Mismatch } from './reader.js';

const LONGEST_DIAGNOSED = 300;

/** Habits from other template languages, tried in order on the tag's text without its strings. */
type Habits = [RegExp, string][];

const VARIABLE_HABITS: Habits = [
  [/\|\||\?\?/, "Write a fallback as @{ name | def('text') }."],
  [/\|\s*\w+\s*:/, "Put arguments in parentheses: @{ name | def('text') }."],
  [/@\{\s*\$/, 'Drop the $: @{ name }.'],
  [/@\{\s*["']/, 'A variable holds a field name; write plain text outside the braces.'],
  [/\[/, 'There are no arrays. Loop with <@ foreach in tags @> or <@ foreach in pagelist @>.'],
  [/@\{\s*\S+\s+[-+*/]/, 'Calculate with a pipe: @{ name | +1 }.'],
  [/\(\s+\)/, 'Remove the empty parentheses.'],
  [/\(/, "Quote every argument that is not one word or a positive number: def('two words'), def('-1')."],
];

const STATEMENT_HABITS: Habits = [
  [/^(else\s*if|elif|elsif)\b/i, 'There is no elseif. Nest: <@ else @><@ if … @>…<@ end @><@ end @>.'],
  [/^(end\s*|\/)(if|for|foreach|with|snippet)\b/i, 'Every block closes with <@ end @>.'],
  [/^(if|for|foreach|with|snippet)[^\w\s./-]/i, 'Put a space after the keyword, and use no parentheses.'],
  [/^if\b.*<@/is, 'Put a space between < and the variable.'],
  [/^if\b.*(==|<>)/is, 'Compare with = or !=.'],
  [/^if\b.*(&&|\|\|)/is, 'Join conditions with "and" or "or".'],
  [/^if\s+(not\s*)?\(|^if\b.*\b(and|or)\s*\(/is, 'Conditions take no parentheses. Nest two ifs instead.'],
  [/^if\b.*=\s*(true|false)\b/is, 'Test the variable itself: <@ if @{ name } @> or <@ if not @{ name } @>.'],
  [/^if\b.*[=<>]\s*-\d/is, "Quote a negative number: '-1'."],
  [
    /^if\b.*(not\s+|!)@\{[^}]*\}\s*[!=<>]/is,
    '"not" cannot stand before a comparison. Reverse it, as with !=.',
  ],
  [/^if\b/i, "Write <@ if @{ name } @> or <@ if @{ name } = 'text' and not @{ other } @>."],
  [
    /^foreach\b/i,
    "Write <@ foreach in pagelist @>, with no loop variable; inside, @{ title } is the item's.",
  ],
  [/^for\b/i, 'Write <@ for 1 to 3 @> and read @{ :i }. For pages, use <@ foreach in pagelist @>.'],
  [/^with\b/i, "Write <@ with '/url' @>, <@ with @{ name } @> or <@ with next @>."],
  [/^snippet\b/i, 'Write <@ snippet name @>, with no quotes or parameters.'],
  [/^set\b/i, "Write <@ set { :name: 'value' } @>."],
  [
    /^(include|require|import|extends|render)\b|^["']|\.php\b/i,
    'An include is a bare, fixed path with no arguments: <@ parts/header.php @>.',
  ],
  [/^@\{|^echo\b|^=/, 'Print a field with @{ name } alone, outside <@ @>.'],
];

function fixFor({ code }: Mismatch, tag: string): string {
  const bare = tag.slice(0, LONGEST_DIAGNOSED).replace(/"[^"]*"|'[^']*'/g, "''");
  if (/[“”‘’]/.test(bare)) return 'Use straight quotes.';
  if (/[^\S \t-\r]/.test(bare)) return 'Replace the no-break or other special space with a plain one.';
  if (code === 'LIMIT_EXCEEDED') return 'Keep inner values with <@ set { … } @> first.';
  if (code === 'INVALID_OPTIONS') return "Write { name: 'text', other: 2, third: @{ field } }.";
  const [habits, usual] =
    code === 'INVALID_VARIABLE'
      ? [VARIABLE_HABITS, "Write @{ name } or @{ name | function('argument') }; names are ASCII."]
      : [STATEMENT_HABITS, "Write <@ name @> or <@ name { option: 'value' } @>."];
  const content = bare.replace(/^<@~?\s*/, '');
  return habits.find(([habit]) => habit.test(content))?.[1] ?? usual;
}

/** Says what is wrong with a tag that did not parse, and how Automad spells what was probably meant. */
export function diagnose(mismatch: Mismatch, tag: string): Problem {
  const effect = mismatch.code === 'INVALID_OPTIONS' ? 'loses options in' : 'cannot read';
  const message = `Automad ${effect} ${excerpt(tag.trimEnd())} (expected ${mismatch.message}).`;
  return problem(mismatch.code, mismatch.offset, message, fixFor(mismatch, tag));
}
