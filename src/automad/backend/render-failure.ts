import { decodeHTML } from 'entities/decode';
import type { HttpReply } from '../../common/http.js';

const LONGEST_MESSAGE = 300;

export interface Failure {
  message: string;
  /** Below packages/, when PHP failed in a theme's file or in a call from one. */
  file?: string;
  line?: number;
  /** Set when it failed while rendering blocks: the type of the block, or "" where that is unknown. */
  blockType?: string;
  /** True when it failed inside a loop or a `with`, and so perhaps on the content of another page. */
  inLoop?: boolean;
}

/** The folders that lead to a site are nobody's business, and differ in a preview. */
function plain(html: string): string {
  return decodeHTML(html.slice(0, LONGEST_MESSAGE * 4).replace(/<[^<>]*>/g, ' '))
    .replace(/(?:[a-z]:)?[\\/][^\s'"()]*?[\\/](?=(?:packages|automad[\\/]src|pages|shared)[\\/])/gi, '')
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, LONGEST_MESSAGE);
}

/** The stack trace names the block's class, innermost first. Lists render as snippets. */
function blockTypeIn(trace: string): string | undefined {
  const classes = Array.from(
    trace.matchAll(/"class": "Automad\\+(?:Blocks\\+(\w+)|Core\\+Blocks)"/g),
    ([, name = '']) => name,
  );
  const [inner, outer = ''] = classes;
  const name = inner === 'Snippet' && /^(Page|File)list$/.test(outer) ? outer : inner;
  return name?.replace(/^./, (first) => first.toLowerCase());
}

/** What Automad's error page says, without its stack trace. Undefined for a page that rendered. */
export function failureOf({ status, text }: HttpReply): Failure | undefined {
  // PHP prints its own fatal errors, such as a time limit, and may have sent 200 by then.
  const fatal = /<b>Fatal error<\/b>:(.{1,2000}?) in <b>([^<]+)<\/b> on line <b>(\d+)<\/b><br \/>\s*$/s.exec(
    text.slice(-4000),
  );
  if (status < 500 && !fatal) return undefined;
  const title = /<title>Error: (.{1,2000}?)<\/title>/s.exec(text)?.[1];
  const thrownAt = /<p>In file ([^<]+)<br>on line (\d+)/.exec(text)?.slice(1) ?? fatal?.slice(2) ?? [];
  const calls = Array.from(text.matchAll(/"file": "([^"]+)",\s+"line": (\d+)/g), (call) => call.slice(1));
  const [path, line] = [thrownAt, ...calls].find(([file]) => /[\\/]packages[\\/]/.test(file ?? '')) ?? [];
  // Automad's own refusals, such as a missing template, explain themselves in a paragraph.
  const details =
    thrownAt.length > 0 ? '' : (/<\/h1>\s*<p>(.{0,1000}?)(?:<br>|<\/p>)/s.exec(text)?.[1] ?? '');
  const message = title ?? fatal?.[1];
  return {
    message: message ? plain(`${message} ${details}`) : `HTTP ${status}, with no message from Automad`,
    file: path?.replace(/\\+/g, '/').replace(/^.*\/packages\//, ''),
    line: line ? Number(line) : undefined,
    blockType: blockTypeIn(text),
    inLoop: /\\(ForEachLoop|Context)Processor"/.test(text),
  };
}
