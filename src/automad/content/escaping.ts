import { decodeHTML } from 'entities/decode';
import { has } from '../model/releases.js';

export interface ContentContext {
  /** Automad's version, on which escaping and what a block may hold depend. Undefined for a folder that holds only content. */
  version?: string;
}

/**
 * Older releases decode the text of paragraphs, headers and lists as they render them, so it must
 * be escaped `twice`. For `either` kind of release there are upper-case entities: PHP leaves them alone and
 * browsers know them, but the dashboard editor turns them into the usual ones when it saves.
 */
export type Escaping = 'once' | 'twice' | 'either';

const DECODED_TYPES = new Set(['paragraph', 'header', 'nestedList']);
const ENTITIES: Record<Escaping, Record<string, string>> = {
  once: { '<': '&lt;', '&': '&amp;', '"': '&quot;' },
  twice: { '<': '&amp;lt;', '&': '&amp;amp;', '"': '&amp;quot;' },
  either: { '<': '&LT;', '&': '&AMP;', '"': '&QUOT;' },
};

export function escapingOf(type: string, { version }: ContentContext): Escaping {
  if (!DECODED_TYPES.has(type)) return 'once';
  if (!version) return 'either';
  return has(version, 'undecodedText') ? 'once' : 'twice';
}

/** Escapes more than once only what would turn into markup, because the editor displays the extra escape. */
export function escapeText(text: string, escaping: Escaping): string {
  return text.replace(/<(?=([a-z/!?])?)|&[#\w]*;?|[>\u00a0]/gi, (found, opensTag?: string) => {
    if (found === '>') return '&gt;';
    if (found === '\u00a0') return '&nbsp;';
    const isRisky = found === '<' ? opensTag !== undefined : decodeHTML(found) !== found;
    return ENTITIES[isRisky ? escaping : 'once'][found.charAt(0)] + found.slice(1);
  });
}

export function escapeAttribute(text: string, escaping: Escaping): string {
  return escapeText(text, escaping).replaceAll('"', ENTITIES[escaping]['"']!);
}

/** Text typed in the dashboard is escaped once even where twice is needed, so both forms read alike. */
export function unescapeText(html: string, escaping: Escaping): string {
  if (!html.includes('&')) return html;
  return decodeHTML(escaping === 'twice' ? html.replaceAll('&amp;', '&') : html);
}

/** HTML that a caller escaped correctly, made safe from Automad's decoding. */
export function keepEscaped(html: string, escaping: Escaping): string {
  return html.replace(/&lt;(?=[a-zA-Z/!?])/g, ENTITIES[escaping]['<']!);
}
