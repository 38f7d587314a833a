import type { Budget } from './budget.js';
import { LIST_ROOM } from './inventory.js';
import type { Scope } from './scope.js';
import type { Theme } from './theme.js';

const COLOR =
  /^(#[\da-f]{3,8}\b|(rgba?|hsla?|hwb|(ok)?l(ab|ch)|color|color-mix|light-dark)\(|(white|black)$)/i;
const GENERIC_FONT = /\b(serif|monospace|system-ui|cursive)\s*$/i;
/** The whole page, perhaps in one colour scheme. */
const WHOLE_PAGE = /^(:root|html|body|\.(light|dark)|\[data-(theme|scheme))[^\s>+~]*$/;
const SET_BY_FIELD = /(--[\w-]{1,80})\s*:\s*@\{\s*(\w+)/g;
const OVERRIDE =
  'To change one, shared.set its field, or else the field customCSS with the same selector: ":root { --name: value; }".';

/** By selector, then by name. */
type Variables = Record<string, Record<string, string>>;

export interface StyleVariables {
  colors?: Variables;
  fonts?: Variables;
  /** The variables that a template sets from a field, with that field. */
  fields?: Record<string, string>;
  override: string;
}

interface Declared {
  selector: string;
  name: string;
  value: string;
}

async function declaredIn(theme: Theme, paths: string[]): Promise<Declared[]> {
  const { default: postcss } = await import('postcss');
  const declared: Declared[] = [];
  for (const path of paths) {
    const text = theme.file(path)?.text ?? '';
    if (!text.includes('--')) continue;
    try {
      postcss.parse(text, { map: { prev: false } }).walkRules(({ selector, selectors, parent, nodes }) => {
        if (parent?.type === 'rule' || !selectors.some((one) => WHOLE_PAGE.test(one))) return;
        const media =
          parent instanceof postcss.AtRule && parent.name === 'media' ? `@media ${parent.params} > ` : '';
        for (const node of nodes)
          if (node.type === 'decl' && node.prop.startsWith('--'))
            declared.push({
              selector: media + selector.replace(/\s+/g, ' '),
              name: node.prop,
              value: node.value.trim(),
            });
      });
    } catch {
      continue; // A stylesheet that does not parse is no reason to withhold the fields.
    }
  }
  return declared;
}

function kindOf({ name, value }: Declared): 'colors' | 'fonts' | undefined {
  // One that only repeats another follows it, so it needs no change of its own.
  if (/^(var\([^()]*\)|inherit|transparent)$/.test(value)) return undefined;
  if (COLOR.test(value) || /^[\d.]+(deg)?,? [\d.]+%,? [\d.]+%$/.test(value)) return 'colors';
  if (GENERIC_FONT.test(value) || /font-?family/i.test(name)) return 'fonts';
  return /colou?r$/i.test(name) ? 'colors' : undefined;
}

/** The custom properties that give a theme its colours and fonts. */
export async function styleVariablesOf(
  theme: Theme,
  scope: Scope,
  budget: Budget,
): Promise<StyleVariables | undefined> {
  const declared = await declaredIn(
    theme,
    [...theme.paths].filter((path) => path.endsWith('.css') && scope(path)),
  );
  const ofKind = (kind: 'colors' | 'fonts'): Variables | undefined => {
    const latest = new Map(
      declared.filter((one) => kindOf(one) === kind).map((one) => [one.selector + one.name, one]),
    );
    const entries = [...latest.values()].map(({ selector, name, value }) => [selector, name, value] as const);
    const variables: Variables = {};
    for (const [selector, name, value] of budget.list(kind, entries, 2 * LIST_ROOM) ?? [])
      (variables[selector] ??= {})[name] = value;
    return entries.length > 0 ? variables : undefined;
  };
  const set = theme.ownFiles
    .filter(({ path }) => scope(theme.relative(path)))
    .flatMap(({ text }) =>
      Array.from(text.matchAll(SET_BY_FIELD), ([, name = '', field = '']) => [name, field] as const),
    );
  const found = {
    colors: ofKind('colors'),
    fonts: ofKind('fonts'),
    fields: budget.record('variables', [...new Map(set)], LIST_ROOM),
  };
  return Object.values(found).some(Boolean) ? { ...found, override: OVERRIDE } : undefined;
}
