import Turndown from 'turndown';
import type { Part } from '../../import/source.js';

const converter = new Turndown({
  headingStyle: 'atx',
  codeBlockStyle: 'fenced',
  bulletListMarker: '-',
  hr: '---',
  emDelimiter: '*',
});
const escapeMarks = converter.escape.bind(converter);
// Text that looks like a tag or an entity must stay text.
converter.escape = (text) =>
  escapeMarks(text)
    .replace(/&(?=#?\w+;)/g, '&amp;')
    .replaceAll('<', '&lt;');
// Markdown has no words for these.
converter.keep([
  'table',
  'iframe',
  'video',
  'audio',
  'object',
  'form',
  'script',
  'details',
  'dl',
  'sub',
  'sup',
  'kbd',
  'del',
  's',
]);
converter.remove(['style']);
converter.addRule('preformatted', {
  filter: (node) => node.nodeName === 'PRE' && node.firstChild?.nodeName !== 'CODE',
  replacement: (_content, { textContent }) => `\n\n\`\`\`\`\n${textContent}\n\`\`\`\`\n\n`,
});

export function markdownOf(parts: Part[]): string {
  const texts = parts.map((part) => {
    if (part.kind === 'markdown') return part.text.replace(/^\n+/, '').trimEnd();
    if (part.kind === 'columns') return markdownOf(part.columns.flatMap((column) => column.parts));
    return part.kind === 'custom' ? part.html.trim() : converter.turndown(part.html);
  });
  return texts.filter(Boolean).join('\n\n');
}
