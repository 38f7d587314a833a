import type { FieldTexts } from '../syntax/manifest.js';

/** The dashboard picks a control by a plain prefix, so "colorful" is a colour. */
const CONTROLS = Object.entries({
  '+': 'blocks',
  text: 'markdown',
  checkbox: 'toggle',
  select: 'select',
  color: 'color',
  date: 'date',
  image: 'image',
  number: 'number',
  url: 'url',
});
/** Prefixes that themes use by habit; the dashboard gives them a plain text area. */
const HABITS = ['icon', 'format', 'label', 'filter'];

export function controlOf(name: string): string {
  return CONTROLS.find(([prefix]) => name.startsWith(prefix))?.[1] ?? 'textarea';
}

/** Undefined for a name without a known prefix. */
export function typeOf(name: string): string | undefined {
  if (name.startsWith('+')) return 'block';
  return [...CONTROLS.map(([prefix]) => prefix), ...HABITS].find((prefix) => name.startsWith(prefix));
}

export function optionsOf(name: string, { options }: FieldTexts): Record<string, string> | undefined {
  const own = options.get(name);
  const shared = typeof own === 'string' ? options.get(own) : own;
  return typeof shared === 'string' ? undefined : shared;
}
