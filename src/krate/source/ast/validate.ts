import { ToolError } from '../../../common/errors.js';
import { didYouMean } from '../../../common/near-matches.js';
import { isRecord } from '../../../common/records.js';
import {
  ALTERNATIVES,
  type FieldSpec,
  type Kind,
  KINDS,
  type Role,
  type Scalar,
  type Tree,
} from './kinds.js';

export const DEEPEST_NODE = 200;
const NAME = /^[#\p{ID_Start}$_\\][\p{ID_Continue}$\\.:-]*$/u;
/** JSX names have dashes and dots. In a script those would make a name into an expression. */
const MARKUP_ONLY = /[.:-]/;

function refuse(path: string, problem: string): never {
  throw new ToolError('VALIDATION', `${path}: ${problem}`);
}

function scalarOf(value: unknown, scalar: Scalar, kind: Kind, path: string): Tree[string] {
  if (scalar === 'flag')
    return typeof value === 'boolean' ? value || undefined : refuse(path, 'must be true or false.');
  if (scalar === 'literal' && (typeof value === 'number' || typeof value === 'boolean')) return value;
  if (typeof value !== 'string')
    refuse(path, `must be a string${scalar === 'literal' ? ', a number or a boolean' : ''}.`);
  if (value === '' && (scalar === 'name' || scalar === 'code')) return undefined;
  if (scalar === 'name' && (!NAME.test(value) || (MARKUP_ONLY.test(value) && !kind.startsWith('JSX'))))
    refuse(
      path,
      `${JSON.stringify(value)} is not a name. For other code, use a node {"kind":"Source","text":…}.`,
    );
  return value;
}

function fieldOf(value: unknown, spec: FieldSpec, kind: Kind, path: string, depth: number): Tree[string] {
  if (value === undefined || value === null) return undefined;
  if ('scalar' in spec) return scalarOf(value, spec.scalar, kind, path);
  if ('one' in spec) return nodeOf(value, spec.one, path, depth + 1);
  if (!Array.isArray(value)) refuse(path, 'must be a list of nodes.');
  const items = value.map((item, index) => nodeOf(item, [spec.many], `${path}[${index}]`, depth + 1));
  return items.length > 0 ? items : undefined;
}

function nodeOf(given: unknown, roles: Role[], path: string, depth: number): Tree {
  if (depth > DEEPEST_NODE) refuse('ast', `nests deeper than ${DEEPEST_NODE} nodes. Use edit_file.`);
  const kind = (isRecord(given) ? given['kind'] : undefined) as Kind;
  const fits = (candidate: Kind): boolean =>
    depth === 0
      ? candidate === 'Program'
      : candidate === 'Source' || KINDS[candidate].roles.some((role) => roles.includes(role));
  if (!isRecord(given) || !Object.hasOwn(KINDS, kind) || !fits(kind)) {
    const fitting = (Object.keys(KINDS) as Kind[]).filter(fits);
    refuse(
      path,
      `must be a node whose "kind" is one of ${fitting.join(', ')}.${didYouMean(String(kind), fitting)}`,
    );
  }
  const { fields } = KINDS[kind];
  const names = Object.keys(fields);
  const unknown = Object.keys(given).find((name) => name !== 'kind' && !names.includes(name));
  if (unknown) refuse(path, `${kind} has no field "${unknown}". Its fields are ${names.join(', ')}.`);
  const tree: Tree = { kind };
  for (const [name, spec] of Object.entries(fields)) {
    const value = fieldOf(given[name], spec, kind, `${path}.${name}`, depth);
    if (value !== undefined) tree[name] = value;
    else if (!('many' in spec) && !spec.optional) refuse(path, `${kind} needs "${name}".`);
  }
  const pair = ALTERNATIVES[kind];
  if (pair?.every((name) => name in tree))
    refuse(path, `${kind} takes "${pair[0]}" or "${pair[1]}", not both.`);
  return tree;
}

/** One node from a caller, for a place that takes these roles. */
export function validNode(given: unknown, roles: Role[]): Tree {
  return nodeOf(given, roles, 'ast', 1);
}

/** A caller's document as a tree in the form that reading gives: known fields only, and no empty ones. */
export function validTree(document: unknown): Tree {
  return nodeOf(document, [], 'ast', 0);
}
