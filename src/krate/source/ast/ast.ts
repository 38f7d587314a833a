import { messageOf, ToolError } from '../../../common/errors.js';
import { sha256 } from '../../../common/hash.js';
import { isRecord } from '../../../common/records.js';
import { checkScript } from '../../../workspace/syntax-checks.js';
import { SCRIPT_FILE } from '../syntax.js';
import { AstDocument } from './document.js';
import type { Tree } from './kinds.js';
import { reprint } from './reprint.js';
import { DEEPEST_NODE, validTree } from './validate.js';

function revisionOf(text: string): string {
  return sha256(text).slice(0, 8);
}

export async function openDocument(path: string, text: string): Promise<AstDocument> {
  if (!SCRIPT_FILE.test(path))
    throw new ToolError('VALIDATION', `${path} is no script, so it has no tree. Use edit_file.`);
  try {
    return new AstDocument(path, text);
  } catch (error) {
    if (error instanceof RangeError)
      throw new ToolError('VALIDATION', `${path} nests deeper than ${DEEPEST_NODE} nodes. Use edit_file.`);
    const [problem] = await checkScript(path, text);
    if (!problem) throw error;
    throw new ToolError(
      'VALIDATION',
      `${path}:${problem.line}:${problem.column}: ${problem.message}. It has no tree until edit_file has repaired it.`,
    );
  }
}

/** The tree of a script. Its revision ties it to this text. */
export async function readAst(path: string, text: string): Promise<Tree> {
  const { kind, body = [] } = validTree((await openDocument(path, text)).tree);
  return { kind, revision: revisionOf(text), body };
}

export function parseDocument(json: string): Record<string, unknown> {
  try {
    const document: unknown = JSON.parse(json);
    return isRecord(document) ? document : {};
  } catch (error) {
    throw new ToolError(
      'VALIDATION',
      `ast is not JSON (${messageOf(error)}). Send the tree that read_page gave.`,
    );
  }
}

/** The script's text after the edits in a tree, which comes as JSON. */
export async function applyAst(path: string, text: string, json: string): Promise<string> {
  const { revision, ...given } = parseDocument(json);
  const tree = validTree(given);
  if (revision && revision !== revisionOf(text)) {
    throw new ToolError(
      'CONFLICT',
      `This tree is not of ${path} as it is now, and would take back what has changed. Read it again and repeat the edit.`,
    );
  }
  return reprint(await openDocument(path, text), tree);
}
