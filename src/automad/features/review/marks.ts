import { align } from '../../content/align.js';
import type { Box, Layout, Piece } from './pieces.js';

/** Marks this close together become one. */
const NEAR = 36;
const MOST_MARKS = 60;
/** Where this share of a page has another look, marking it would mark everything. */
const MOSTLY = 0.5;
const CONTEXT = 220;
/** A shorter stretch is not worth cutting out. */
const SHORTEST_CUT = 480;
const MOST_BANDS = 4;

export interface Mark extends Box {
  /** A `place` has no height: it is where the other side has something. */
  is: 'added' | 'removed' | 'changed' | 'place';
}

export interface Comparison {
  before: Mark[];
  after: Mark[];
  /** True when fonts or colours change all over the page. */
  isRestyled: boolean;
}

/** A stretch of a page, from top to bottom. */
export interface Band {
  y: number;
  height: number;
}

function areNear(a: Box, b: Box, across: number): boolean {
  const apart = (start: number, size: number, other: number, otherSize: number): number =>
    Math.max(start - other - otherSize, other - start - size);
  return apart(a.x, a.width, b.x, b.width) < across && apart(a.y, a.height, b.y, b.height) < NEAR;
}

function around(a: Mark, b: Mark): Mark {
  const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
  const [right, bottom] = [Math.max(a.x + a.width, b.x + b.width), Math.max(a.y + a.height, b.y + b.height)];
  return { x, y, width: right - x, height: bottom - y, is: a.is === b.is ? a.is : 'changed' };
}

/** `across` is how far apart two marks may lie side by side. */
function merged(marks: Mark[], across: number = NEAR): Mark[] {
  const result: Mark[] = [];
  for (let mark of marks.toSorted((a, b) => a.y - b.y)) {
    const joins = (other: Mark): boolean =>
      (other.is === 'place') === (mark.is === 'place') && areNear(other, mark, across);
    for (let at; (at = result.findIndex(joins)) >= 0;) mark = around(result.splice(at, 1)[0]!, mark);
    if (result.push(mark) > MOST_MARKS) break;
  }
  return result.sort((a, b) => a.y - b.y);
}

function marked({ x, y, width, height }: Box, is: Mark['is']): Mark {
  return { x, y, width, height, is };
}

/** Compares what two pages show, piece by piece. What has only been pushed down is no change. */
export function compare(before: Layout, after: Layout): Comparison {
  const marks = { before: [] as Mark[], after: [] as Mark[] };
  const restyled: [Piece, Piece][] = [];
  let keptTexts = 0;
  // Areas have no words to know them by, so they would mislead the alignment of the rest.
  for (const areas of [false, true]) {
    const [old, next] = [before, after].map(({ pieces }) =>
      pieces.filter(({ kind }) => (kind === 'area') === areas),
    );
    const runs = align(old!, next!);
    for (const [index, run] of runs.entries()) {
      if (run.same) {
        const pairs = run.before.map((piece, at): [Piece, Piece] => [piece, run.after[at]!]);
        keptTexts += areas ? 0 : pairs.length;
        // Among areas, one more or less leaves open which is which.
        if (!areas || runs.length === 1) restyled.push(...pairs.filter(([a, b]) => a.look !== b.look));
      }
      if (run.same || areas) continue;
      for (const [side, other, alone] of [
        ['before', 'after', 'removed'],
        ['after', 'before', 'added'],
      ] as const) {
        const own = run[side].map((piece) => marked(piece, run[other].length > 0 ? 'changed' : alone));
        // The cells of a row are one change, however wide the table is.
        marks[side].push(...merged(own, Infinity));
        const neighbour =
          run[side].length === 0 && (runs[index - 1]?.[side].at(-1) ?? runs[index + 1]?.[side][0]);
        if (neighbour)
          marks[side].push(
            marked(
              { ...neighbour, y: neighbour.y + (index > 0 ? neighbour.height + 8 : -8), height: 0 },
              'place',
            ),
          );
      }
    }
  }
  const isRestyled =
    restyled.filter(([{ kind }]) => kind !== 'area').length > keptTexts * MOSTLY ||
    restyled.some(([{ kind, key }]) => kind === 'area' && (key === 'html' || key === 'body'));
  for (const [old, next] of isRestyled ? [] : restyled) {
    marks.before.push(marked(old, 'changed'));
    marks.after.push(marked(next, 'changed'));
  }
  return { before: merged(marks.before), after: merged(marks.after), isRestyled };
}

/** The stretches of a page that show its marks in their surroundings, together at most `tallest` pixels. */
export function bandsFor(marks: Box[], { height: pageHeight, pieces }: Layout, tallest: number): Band[] {
  /** Moves a cut outwards, to where it goes through no text or image. */
  const clear = (cut: number, step: number): number => {
    for (let y = cut; Math.abs(y - cut) < CONTEXT; y += step)
      if (!pieces.some((one) => one.kind !== 'area' && one.y - 8 < y && y < one.y + one.height + 8)) return y;
    return cut;
  };
  const spans: [number, number][] = [];
  for (const { y, height } of marks.length > 0 ? marks : [{ y: 0, height: pageHeight }]) {
    const [top, bottom] = [clear(y - CONTEXT, -4), clear(y + height + CONTEXT, 4)];
    const end = Math.ceil(pageHeight - bottom < SHORTEST_CUT ? pageHeight : bottom);
    const last = spans.at(-1);
    if (last && top - last[1] < SHORTEST_CUT) last[1] = Math.max(last[1], end);
    else spans.push([top < SHORTEST_CUT ? 0 : Math.floor(top), end]);
  }
  let room = tallest;
  return spans.slice(0, MOST_BANDS).flatMap(([y, end]) => {
    const height = Math.min(end - y, room);
    room -= Math.max(0, height);
    return height > 0 && (height >= CONTEXT || height === end - y) ? { y, height } : [];
  });
}
