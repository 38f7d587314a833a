import { holdsBlocks, prefixOf } from '../../model/field-kinds.js';
import type { FieldTexts } from '../syntax/manifest.js';

export function controlOf(name: string): string {
  return prefixOf(name)?.control ?? 'textarea';
}

/** Undefined for a name without a known prefix. */
export function typeOf(name: string): string | undefined {
  return holdsBlocks(name) ? 'block' : prefixOf(name)?.prefix;
}

export function optionsOf(name: string, { options }: FieldTexts): Record<string, string> | undefined {
  const own = options.get(name);
  const shared = typeof own === 'string' ? options.get(own) : own;
  return typeof shared === 'string' ? undefined : shared;
}
