import { ToolError } from '../../common/errors.js';
import { type Fields, textOf } from '../model/document.js';
import { overlaid } from './merge.js';
import type { ParsedBlock } from './parsed-blocks.js';
import { placed } from './settings.js';

// `:::hero` and `:::columns` are ways to write layout sections. What is stored holds nothing but Automad's own keys.

const SECTION = 'layoutSection';
const HERO_SPACE = '5rem';
const HERO_GROUND = '#22302b';
/** Multiplied with this, even a white photo leaves white text a contrast of 7. */
const PHOTO_SHADE = '#595959';
/** Above this brightness, black text is easier to read than white. */
const LIGHT_GROUND = 128;

export const SHORT_FORMS: string[] = ['hero', 'columns', 'column'];

function section(defaults: Fields, keys: Fields, children: ParsedBlock[]): ParsedBlock {
  const [usual, given] = [placed(SECTION, defaults), placed(SECTION, keys)];
  return {
    type: SECTION,
    data: overlaid(usual.data, given.data) as Fields,
    tunes: overlaid(usual.tunes, given.tunes ?? usual.tunes) as Fields | undefined,
    children,
    notes: new Set(),
  };
}

function isLight(ground: string): boolean {
  const digits = /^#([\da-f]{3}|[\da-f]{6})$/i.exec(ground === 'white' ? '#fff' : ground)?.[1] ?? '000';
  const [red = 0, green = 0, blue = 0] = Buffer.from(
    digits.length === 3 ? digits.replace(/./g, '$&$&') : digits,
    'hex',
  );
  return 0.3 * red + 0.59 * green + 0.11 * blue > LIGHT_GROUND;
}

function hero({ image, ...keys }: Fields, children: ParsedBlock[]): ParsedBlock {
  const style = placed(SECTION, keys).data['style'] as Fields | undefined;
  const backgroundImage = image ?? style?.['backgroundImage'];
  const backgroundColor = textOf(style?.['backgroundColor']) || (backgroundImage ? PHOTO_SHADE : HERO_GROUND);
  const look = {
    ...(backgroundImage
      ? { backgroundImage, backgroundBlendMode: isLight(backgroundColor) ? 'screen' : 'multiply' }
      : {}),
    backgroundColor,
    color: isLight(backgroundColor) ? '#111111' : '#ffffff',
    paddingTop: HERO_SPACE,
    paddingBottom: HERO_SPACE,
  };
  return section({ ...look, stretched: true }, keys, children);
}

/** Columns start at their markers, or else at each heading like the first block, or else at each block. */
function columnsAmong(blocks: ParsedBlock[]): Pick<ParsedBlock, 'data' | 'children'>[] {
  const [first] = blocks;
  const isMarked = blocks.some(({ type }) => type === 'column');
  const isLikeFirst = ({ type, data }: ParsedBlock): boolean =>
    type === first?.type && data['level'] === first.data['level'];
  const repeats = /^(header|image)$/.test(first?.type ?? '') && blocks.filter(isLikeFirst).length > 1;
  const columns: Pick<ParsedBlock, 'data' | 'children'>[] = [];
  for (const block of blocks) {
    if (block.type === 'column') columns.push({ data: block.data, children: block.children ?? [] });
    else if (block !== first && (isMarked || (repeats && !isLikeFirst(block))))
      columns.at(-1)!.children!.push(block);
    else columns.push({ data: {}, children: [block] });
  }
  return columns;
}

function columns({ widths, card, shadow, ...keys }: Fields, blocks: ParsedBlock[]): ParsedBlock {
  const all = columnsAmong(blocks);
  const given = [widths ?? []].flat().flatMap((width) => textOf(width).match(/[^\s,]+/g) ?? []);
  if (given.length > 0 && all.length % given.length !== 0)
    throw new ToolError(
      'VALIDATION',
      `":::columns" has ${all.length} columns and ${given.length} widths. Start each column with a "::column" line.`,
    );
  const inRow = all.length <= 4 ? all.length : all.length % 4 === 0 ? 4 : 3;
  const children = all.map(({ data, children: inside = [] }, at) =>
    section(
      { width: given[at % given.length] ?? `1/${inRow}`, card: card ?? null, shadow: shadow ?? null },
      data,
      inside,
    ),
  );
  return section({ align: 'stretch' }, keys, children);
}

/** The section that a short form stands for. A `column` is left for its `columns`. */
export function expanded(block: ParsedBlock): ParsedBlock {
  const { type, data, handle, children = [] } = block;
  const expand = type === 'hero' ? hero : type === 'columns' && columns;
  return expand ? { ...expand(data, children), handle } : block;
}
