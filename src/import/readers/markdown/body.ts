import { decodeHTML } from 'entities/decode';
import { slug } from 'github-slugger';
import type { LossKind } from '../../losses.js';
import type { Part, Relink } from '../../source.js';
import { attributesOf, linkTo, tag } from '../../text.js';
import { BY_NAME } from './addresses.js';

type Lose = (kind: LossKind, detail: string) => void;

/** Fenced code, code that is indented outside a list, and code spans. */
const CODE =
  /^[ \t>]*(?:[-*+] +|\d+[.)] +)?(`{3,}(?![^`\n]*`)|~{3,})[^]*?(?:\n[ \t>]*\1[`~]*[ \t]*$|(?![^]))|(?<=^(?![-*+] |\d+[.)] |\[\^|[ \t<])[^\n]+\n\n)(?:(?: {4}|\t).*(?:\n+|$))+|(?<![`\\])(`{1,3})(?!`)(?:(?!\n\n)[^]){1,2000}?(?<!`)\2(?!`)/gm;
const HIGHLIGHT =
  /\{[{%][<-]? *highlight +"?([\w+#-]+)[^}]{0,200}\}\}?\n?([^]*?)(?:\n?\{[{%][<-]? *(?:\/ *|end)highlight[^}]*\}\}?|$)/g;
const LINK =
  /(!?)\[((?:[^[\]]|\[[^[\]]{0,500}\]){0,1000})\]\(\s*(<[^<>\n]*>|(?:[^()\n"]|\([^()\n]*\)){0,2000}?)(\s+(?:"[^"\n]*"|'[^'\n]*'))?\s*\)/g;
const DEFINITION = /^( {0,3}\[(?!\^)[^\]\n]+\]:[ \t]*)(<[^<>\n]*>|\S+)/gm;
const ATTRIBUTE = /(<([a-z]+)\s[^<>]{0,1000}?\b(?:href|src)=)(["'])(.*?)\3/gi;
const IMAGE_FILE = /\.(jpe?g|png|gif|webp|avif|svg)$/i;
/** Private-use characters stand for what is set aside. */
const [KEPT, EMBED] = ['\uE000', '\uE001'];

function image(src: string, alt: string = '', caption?: string): string {
  return `![${alt.replace(/[[\]]/g, '\\$&')}](<${src}>${caption ? ` "${caption.replaceAll('"', '&quot;')}"` : ''})`;
}

function fromHugo(name: string, given: string): string | undefined {
  const {
    0: first,
    1: second,
    id = first,
    src,
    alt,
    title,
    caption = title,
    link,
    user,
  } = attributesOf(given);
  const embed = (url: string): string => `\n\n${EMBED}${url}${EMBED}\n\n`;
  if (name === 'figure' && src)
    return `\n\n${link ? `[${image(src, alt, caption)}](<${link}>)` : image(src, alt, caption)}\n\n`;
  if (/^(rel)?ref$/.test(name) && first) return encodeURI(first.startsWith('#') ? first : BY_NAME + first);
  if (name === 'youtube' && id) return embed(`https://www.youtube.com/watch?v=${id}`);
  if (name === 'vimeo' && id) return embed(`https://vimeo.com/${id}`);
  if (name === 'gist' && second) return embed(`https://gist.github.com/${first}/${second}`);
  return /^(tweet|x)$/.test(name) && user ? embed(`https://twitter.com/${user}/status/${id}`) : undefined;
}

function fromObsidian(embeds: string, inner: string, lose: Lose): string {
  const [, name = '', heading, label] = /^([^#|]*?)(?:#([^|]*?))?(?:\\?\|(.*))?$/.exec(inner.trim())!;
  const address = name && BY_NAME + encodeURI(name.trim().toWellFormed());
  if (embeds && IMAGE_FILE.test(name)) return image(address, /^\d+(x\d+)?$/.test(label ?? '') ? '' : label);
  if (embeds) lose('embed', `![[${inner}]]`);
  return `[${label ?? (name || heading)}](<${address}${heading && !heading.startsWith('^') ? `#${slug(heading)}` : ''}>)`;
}

function withoutComponents(text: string, lose: Lose): string {
  const imported = new Map<string, string>();
  return text
    .replace(/^(?:import|export) (?=[^\n]*(?:from |=|['"]))(?:.|\n(?=[ \t}\]]))*/gm, (statement) => {
      const [, name, path] = /^import (\w+) from ['"](.+)['"]/.exec(statement) ?? [];
      if (name) imported.set(name, path!);
      return '';
    })
    .replace(/\{\/\*(?:(?!\{\/\*)[^])*?\*\/\}/g, (whole) => (lose('note_comment', whole), ''))
    .replace(
      /<(\/?)([A-Z][\w.]*)(\s[^<>]*)?\/?>/g,
      (whole, closes: string, name: string, given: string = '') => {
        const { src = '', alt } = attributesOf(given);
        const path = imported.get(/^\{(\w+)\}/.exec(src)?.[1] ?? '') ?? src;
        if (/^(Image|Picture)$/.test(name) && IMAGE_FILE.test(path)) return image(path, alt);
        if (!closes) lose('shortcode', whole);
        return '';
      },
    );
}

/** What the generators add to Markdown, as Markdown. */
function plainMarkdown(text: string, lose: Lose): string {
  const leftOut = (kind: LossKind, whole: string, isEnd: boolean = false): string => (
    isEnd || lose(kind, whole),
    ''
  );
  return text
    .replace(
      /(?<![^\s])%%[^]*?(?:%%|$)|%%[^%]{1,5000}%%|\{%-? *comment *-?%\}[^]*?(?:endcomment *-?%\}|$)/g,
      (whole) => leftOut('note_comment', whole),
    )
    .replace(/<!--(?:(?!<!--)[^])*?-->/g, (whole) =>
      leftOut('note_comment', whole, /^<!--\s*more\s*-->/.test(whole)),
    )
    .replace(
      /\{\{[<%]\s*(\/?)\s*([\w./-]+)([^{}]{0,2000}?)\/?[>%]\}\}/g,
      (whole, closes: string, name: string, given: string) =>
        closes ? '' : (fromHugo(name, given) ?? leftOut('shortcode', whole)),
    )
    .replace(/\{\{-? *site\.(?:base)?url *-?\}\}/g, '')
    .replace(/\{\{-? *["']([^"'{}]*)["'] *\| *(?:relative_url|absolute_url|prepend:[^{}]*) *-?\}\}/g, '$1')
    .replace(/\/?\{%-? *(?:post_url|link) +(\S+) *-?%\}/g, `${BY_NAME}$1`)
    .replace(
      /\{%[^{}]{0,2000}%\}|\{\{ *(?:site|page)\.[^{}]*\}\}|\{: ?[.#\w][^{}\n]*\}|^:::+ ?\w*.*$/gm,
      (whole) => leftOut('shortcode', whole, /^(\{%-? *end|:+\s*$)/.test(whole)),
    )
    .replace(/(?<!\\)(!?)\[\[([^[\]\n]+)\]\](?!\()/g, (_whole, embeds: string, inner: string) =>
      fromObsidian(embeds, inner, lose),
    )
    .replace(/^(> ?)\[!(\w+)\][+-]? *(.*)/gm, (_whole, quote: string, kind: string, title: string) => {
      const known = /^(note|tip|important|warning|caution)$/i.test(kind);
      const lead = title || (known ? '' : kind);
      return `${quote}[!${known ? kind : 'note'}]${lead && `\n${quote}**${lead}**\n${quote.trim()}`}`;
    })
    .replace(/(?<=[\s])==(?=\S)([^=\n]{1,500})(?<=\S)==(?!\w)/g, '<mark>$1</mark>');
}

/** Calls `change` for each address, and puts its answer there. Null takes an image out. */
function mapAddresses(
  text: string,
  change: (address: string, isImage: boolean) => string | null | undefined,
): string {
  const bare = (address: string): string =>
    decodeHTML(
      address
        .replace(/^<|>$/g, '')
        .replace(/\\(?=[()_ ])/g, '')
        .trim(),
    );
  return text
    .replace(LINK, (_whole, bang: string, label: string, address: string, title: string = '') => {
      const next = change(bare(address), bang !== '');
      const isDead = next === null || (next === undefined && address.includes(BY_NAME));
      const inner = mapAddresses(label, change);
      return isDead ? inner : `${bang}[${inner}](${next ?? address}${title})`;
    })
    .replace(DEFINITION, (whole, start: string, address: string) => {
      const next = change(bare(address), IMAGE_FILE.test(bare(address)));
      return next ? start + next : whole;
    })
    .replace(ATTRIBUTE, (whole, start: string, name: string, quote: string, address: string) => {
      const next = change(decodeHTML(address), name.toLowerCase() === 'img');
      return next ? start + quote + next + quote : whole;
    });
}

/** A file's text as plain Markdown, with the addresses that it has on the new site. Code stays as it is. */
export async function partsOf(body: string, path: string, relink: Relink, lose: Lose): Promise<Part[]> {
  const kept: string[] = [];
  const keep = (text: string): string => `${KEPT}${kept.push(text) - 1}${KEPT}`;
  const restored = (text: string): string =>
    text.replace(new RegExp(`${KEPT}(\\d+)${KEPT}`, 'g'), (_mark, at: string) =>
      /^[\uE000\uE001]$/.test(kept[Number(at)]!) ? kept[Number(at)]! : restored(kept[Number(at)]!),
    );
  const prose = body
    .replace(/[\uE000\uE001]/g, keep)
    .replace(CODE, (code) =>
      keep(
        code
          .replace(/^\{% *(end)?raw *%\}\n|\{% *(end)?raw *%\}/gm, '')
          .replace(/(?<=\{\{[<%])\/\*|\*\/(?=[>%]\}\})/g, ''),
      ),
    )
    .replace(HIGHLIGHT, (_whole, language: string, code: string) =>
      keep(`\n\`\`\`\`${language}\n${code}\n\`\`\`\`\n`),
    )
    .replace(/\{%-? *raw *-?%\}([^]*?)(?:\{%-? *endraw *-?%\}|$)/g, (_whole, text: string) => keep(text));
  const plain = plainMarkdown(/\.mdx$/i.test(path) ? withoutComponents(prose, lose) : prose, lose);

  const asked = new Map<string, ReturnType<Relink>>();
  mapAddresses(plain, (address, isImage) => void asked.set(address, relink(address, isImage)));
  const answers = await Promise.all(
    [...asked].map(async ([address, answer]) => [address, await answer] as const),
  );
  const addresses = new Map(answers);
  return mapAddresses(plain, (address) => addresses.get(address))
    .split(EMBED)
    .map((text, at): Part =>
      at % 2
        ? { kind: 'embed', url: text, caption: '', html: tag('p', {}, linkTo(text)) }
        : { kind: 'markdown', text: restored(text) },
    );
}
