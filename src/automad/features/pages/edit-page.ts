import { ToolError } from '../../../common/errors.js';
import { blockTree, withBlocks } from '../../content/blocks.js';
import { insertBlocks, moveBlock, replaceBlocks } from '../../content/edit/edit-blocks.js';
import { type EditResult, editText, type Scope } from '../../content/edit/edit-text.js';
import { blocksIn, pickBlock } from '../../content/edit/locate-block.js';
import { setKeys } from '../../content/edit/set-keys.js';
import type { ContentContext } from '../../content/escaping.js';
import { shownPlain } from '../../content/plain-text.js';
import { targetsIn } from '../../content/references/references.js';
import { remainingFaultNotes } from '../../content/validate.js';
import { type Fields, textOf } from '../../model/document.js';
import { holdsBlocks, kindOfField } from '../../model/field-kinds.js';
import { claimPage, type OpenDocument } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';
import { editDocument, type EditPlan, editPlanWith } from '../documents/edit-document.js';
import { mergePageFields } from './page-fields.js';

export interface EditArguments {
  url: string;
  field?: string;
  find?: string;
  replace?: string;
  replace_all?: boolean;
  append?: string;
  prepend?: string;
  block_id?: string;
  set?: Fields;
  move_after?: string;
  move_before?: string;
  publish?: boolean;
  expected_revision?: string;
}

export interface Replacements {
  replaced?: number;
}

interface Edited extends Replacements {
  results: [field: string, result: EditResult][];
}

const OPERATIONS = ['replace', 'append', 'prepend', 'set', 'move_after', 'move_before'] as const;
const ONLY_BY_UPDATE = /^(:.*|slug|template|theme|private|hidden|date)$/;

function invalid(message: string): never {
  throw new ToolError('VALIDATION', message);
}

function operationOf(args: EditArguments): (typeof OPERATIONS)[number] {
  // Some clients send "" for every argument that they leave out.
  const given = OPERATIONS.filter((name) =>
    name === 'set' ? Object.keys(args.set ?? {}).length > 0 : args[name] !== undefined,
  );
  const [operation, another] = given.length > 1 ? given.filter((name) => args[name] !== '') : given;
  if (!operation || another) invalid(`edit takes exactly one of ${OPERATIONS.join(', ')}.`);
  if (args.find !== undefined && operation !== 'replace')
    invalid(`find goes with replace. To ${operation} at some text, pass that text as block_id.`);
  if (operation === 'replace' && !args.find && !args.block_id)
    invalid('replace needs find or block_id. To replace a whole field, use update.');
  if (/^(move|set)/.test(operation) && !args.block_id) invalid(`${operation} needs block_id.`);
  return operation;
}

function scopeOf(field: string, value: unknown): Scope {
  if (holdsBlocks(field)) return { field, tree: blockTree(value) };
  const shown = shownPlain(field, textOf(value));
  return { field, stored: textOf(value), text: typeof shown === 'string' ? shown : shown.html };
}

/** The field that was named, or all that an edit may touch. */
function fieldsInReach({ ref, fields }: OpenDocument, field: string | undefined, mayBeNew: boolean): Fields {
  const reachable = Object.entries(fields).filter(([name]) => !ONLY_BY_UPDATE.test(name));
  if (field === undefined) return Object.fromEntries(reachable);
  if (ONLY_BY_UPDATE.test(field)) invalid(`Use update to change ${field}.`);
  if (!Object.hasOwn(fields, field) && (!mayBeNew || `+${field}` in fields)) {
    const names = reachable.map(([name]) => name).join(', ');
    throw new ToolError('NOT_FOUND', `${ref} has nothing in ${field}. Its fields: ${names}.`);
  }
  return { [field]: fields[field] };
}

/** With no field named: the page's only block field, or else +main. */
function usualField(fields: Fields): string {
  const names = Object.keys(fields).filter(holdsBlocks);
  if (names.length === 0 || names.includes('+main')) return '+main';
  return names.length === 1 ? names[0]! : invalid(`Pass field, one of ${names.join(', ')}.`);
}

function joined(field: string, first: string, second: string): string {
  if (/^$|\s$/.test(first) || /^(?:$|[\s.,;:!?])/.test(second)) return first + second;
  if (field === 'tags') return `${first}, ${second}`;
  return first + (kindOfField(field) === 'markdown' ? '\n\n' : ' ') + second;
}

function edited(args: EditArguments, page: OpenDocument, context: ContentContext): Edited {
  const operation = operationOf(args);
  const fields = fieldsInReach(page, args.field, operation !== 'replace' && !args.block_id);
  const blocks = args.block_id ? blocksIn(fields) : [];
  const block = args.block_id ? pickBlock(blocks, args.block_id, context) : undefined;

  if (operation === 'set') return { results: [[block!.field, setKeys(block!, args.set!, context)]] };
  const value = args[operation]!;
  if (args.find !== undefined) {
    const scopes = block ? [block] : Object.entries(fields).map(([name, stored]) => scopeOf(name, stored));
    const place = [block && `block ${block.entry.handle}`, args.field, page.ref].filter(Boolean).join(' of ');
    const edits = editText(
      scopes,
      { find: args.find, replace: value, all: args.replace_all },
      place,
      context,
    );
    return {
      results: edits.map((edit) => [edit.field, edit.result()]),
      replaced: edits.reduce((sum, { count }) => sum + count, 0),
    };
  }
  const side = operation === 'prepend' || operation === 'move_before' ? 'before' : 'after';
  if (block && operation === 'replace')
    return { results: [[block.field, replaceBlocks(block, value, context)]] };
  if (block && operation.startsWith('move')) {
    const target = pickBlock(
      blocks.filter(({ tree }) => tree === block.tree),
      value,
      context,
    );
    return { results: [[block.field, moveBlock(block.tree, block.entry, side, target.entry)]] };
  }
  const field = block?.field ?? args.field ?? usualField(fields);
  const scope = block ?? scopeOf(field, fields[field]);
  if ('tree' in scope) return { results: [[field, insertBlocks(scope, side, value, context)]] };
  return {
    results: [
      [field, side === 'before' ? joined(field, value, scope.text) : joined(field, scope.text, value)],
    ],
  };
}

export async function planEdit(args: EditArguments, site: AutomadSite): Promise<EditPlan<Replacements>> {
  const page = await claimPage(site, args.url, args.expected_revision);
  const context = { version: await site.backend.version() };
  const { results, replaced } = edited(args, page, context);
  const base = { ...page.fields };
  const sent: Fields = {};
  const blockNotes: string[] = [];
  for (const [field, result] of results) {
    if (typeof result === 'string' || 'html' in result) {
      sent[field] = result;
      continue;
    }
    const value = withBlocks(base[field], result.blocks);
    // Edited blocks are checked already. A new field takes the usual way, which checks its name.
    (field in base ? base : sent)[field] = value;
    blockNotes.push(...result.notes, ...remainingFaultNotes(field, value, context));
  }
  const { fields, notes } = await mergePageFields(site, base, sent);
  const { find, replace = '' } = args;
  if (
    args.replace_all &&
    find &&
    !replace.includes(find) &&
    targetsIn(fields, 'link').some((target) => target.includes(find))
  ) {
    notes.push(
      'Link targets that hold this text stay as they are. site.replace changes them with in: "all".',
    );
  }
  return editPlanWith<Replacements>(site, await editDocument(site, page, fields, args.publish), {
    summary: `Edit ${page.ref}`,
    caution: fields['title'] === page.fields['title'] ? undefined : 'The URL stays.',
    notes: [...blockNotes, ...notes],
    extra: { replaced },
  });
}
