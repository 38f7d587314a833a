import { parse, type ParserPlugin } from '@babel/parser';

/** Krate marks a component's tier with a decorator on a function or const, which TypeScript does not allow. */
const TIER_DECORATOR =
  /(?=@)(?<=^[ \t]*|\bexport\s+|\bdefault\s+)@(?:server|runtime|static|client)(?:\(\))?\s+(?=(?:export|async|function|const)\b)/gm;

/** Where each tier decorator starts, by the offset of the declaration that it marks. */
export function tierDecorators(source: string): Map<number, number> {
  return new Map(
    [...source.matchAll(TIER_DECORATOR)].map(({ index, 0: text }) => [index + text.length, index]),
  );
}

/** Parses JavaScript or TypeScript, by the path's extension. Offsets refer to `source`. Throws on bad syntax. */
export function parseScript(path: string, source: string): ReturnType<typeof parse> {
  const plugins: ParserPlugin[] = ['decorators'];
  if (/\.[cm]?tsx?$/i.test(path)) plugins.push(['typescript', { dts: /\.d\.[cm]?ts$/i.test(path) }]);
  // In a .ts file, angle brackets are a type assertion.
  if (!/\.[cm]?ts$/i.test(path)) plugins.push('jsx');
  const options = {
    sourceType: 'unambiguous',
    plugins,
    allowUndeclaredExports: true,
    attachComment: false,
    createParenthesizedExpressions: true,
  } as const;
  try {
    return parse(source, options);
  } catch (error) {
    // Blanking comes second, so that a string or JSX text that looks like a decorator stays as written.
    const blanked = source.replace(TIER_DECORATOR, (decorator) => decorator.replace(/\S/g, ' '));
    if (blanked === source) throw error;
    return parse(blanked, options);
  }
}
