import { escapeUTF8 } from 'entities/escape';

/** HTML that the review has written itself. Everything else becomes text where it is put in. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | undefined | Content[];

function sourceOf(content: Content): string {
  if (Array.isArray(content)) return content.map(sourceOf).join('');
  if (content instanceof Markup) return content.source;
  return content === undefined || content === false ? '' : escapeUTF8(String(content));
}

export function markup(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.map((part, at) => part.replace(/\n\s*/g, '') + sourceOf(values[at])).join(''));
}

export function counted(count: number, one: string, many: string = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}
