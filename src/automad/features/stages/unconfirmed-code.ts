import { ToolError } from '../../../common/errors.js';
import type { Workspace } from '../../../workspace/workspace.js';
import type { OverlayThemes } from '../../backend/overlay/themes.js';

/** Many templates begin with this, which only keeps them from being called by themselves. */
const GUARD = /^<\?php\s+defined\('AUTOMAD'\)\s+(?:or|\|\|)\s+die(?:\((?:'[\w .!]*')?\))?;\s*\?>/;

async function codeIn(bytes: Buffer | undefined): Promise<string> {
  const text = bytes?.toString().replace(GUARD, '') ?? '';
  if (!text.includes('<?')) return '';
  const { Engine } = (await import('php-parser')).default;
  const tokens = new Engine({ lexer: { short_tags: true } }).tokenGetAll(text);
  return JSON.stringify(
    tokens.flatMap((token) => (token[0] === 'T_INLINE_HTML' ? [] : Array.isArray(token) ? token[1] : token)),
  );
}

/** Drawing a page runs its theme's PHP, which can write to the site. Nobody has agreed to the PHP of a stage yet. */
export async function refuseUnconfirmedCode(changes: OverlayThemes, onSite: () => Workspace): Promise<void> {
  for (const [path, file] of changes.files) {
    const code = file.after && /\.php$/i.test(path) ? await codeIn(file.read()) : '';
    if (!code || (file.before && code === (await codeIn(onSite().readIfThere(path))))) continue;
    throw new ToolError(
      'UNSUPPORTED',
      `The stage adds PHP code in ${path}, which is not run before a person has confirmed it, so the stage cannot be drawn. Release that file in a stage of its own first.`,
    );
  }
}
