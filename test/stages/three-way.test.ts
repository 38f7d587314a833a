import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { mergeValues, type Overlap } from '../../src/automad/features/stages/three-way.js';

const block = (id: string, text = id) => ({ id, type: 'paragraph', data: { text } });

function merged(base: unknown, mine: unknown, theirs: unknown) {
  const overlaps: Overlap[] = [];
  const value: any = mergeValues({ base, mine, theirs }, (overlap) => (overlaps.push(overlap), 'mine'));
  return { value, places: overlaps.map(({ path }) => path.join(' ')) };
}

const edit = fc.record({
  does: fc.constantFrom('add', 'change', 'remove', 'move'),
  at: fc.nat(20),
  to: fc.nat(20),
});

function edited(blocks: any[], edits: any[], side: string) {
  return edits.reduce((list: any[], { does, at, to }, number) => {
    const index = at % Math.max(1, list.length);
    const word = `${side}${number}`;
    if (does === 'add' || list.length === 0) return list.toSpliced(to % (list.length + 1), 0, block(word));
    if (does === 'change') return list.with(index, block(list[index].id, word));
    const rest = list.toSpliced(index, 1);
    return does === 'move' ? rest.toSpliced(to % list.length, 0, list[index]) : rest;
  }, blocks);
}

describe('the three-way merge', () => {
  const base = 'abcdef'.split('').map((id) => block(id));
  const edits = fc.array(edit, { maxLength: 4 });

  it('keeps all that either side wrote, once, and nothing that either removed, unless it names an overlap', () => {
    fc.assert(
      fc.property(edits, edits, (ours, others) => {
        const [mine, theirs] = [edited(base, ours, 'm'), edited(base, others, 't')];
        const { value, places } = merged(base, mine, theirs);
        const ids = value.map(({ id }: any) => id);
        expect(new Set(ids).size).toBe(ids.length);
        const written = (list: any[]) => list.filter(({ data }) => data.text.length > 1);
        expect(value).toEqual(expect.arrayContaining(written(mine)));
        if (places.length > 0) return;
        expect(value).toEqual(expect.arrayContaining(written(theirs)));
        const kept = base.filter(({ id }) =>
          [mine, theirs].every((list) => list.some((other: any) => other.id === id)),
        );
        expect(ids.filter((id: string) => id.length === 1).sort()).toEqual(kept.map(({ id }) => id));
      }),
      { numRuns: 500 },
    );
  });

  it('merges edits of different lines into the text that both give in turn', () => {
    const lines = Array.from({ length: 12 }, (_line, index) => `line ${index}\n`);
    const change = fc.record({
      at: fc.nat(4),
      count: fc.nat(1),
      added: fc.array(fc.constantFrom('x\n', 'y\r\n'), { maxLength: 2 }),
    });
    fc.assert(
      fc.property(change, change, (top, bottom) => {
        const early = (list: string[]) => list.toSpliced(top.at, top.count, ...top.added);
        const late = lines.toSpliced(bottom.at + 6, bottom.count, ...bottom.added);
        expect(merged(lines.join(''), early(lines).join(''), late.join(''))).toEqual({
          value: early(late).join(''),
          places: [],
        });
      }),
    );
  });

  it('takes the keys that the dashboard adds at a save for no edit', () => {
    const saved = base.map((one) => ({
      ...one,
      data: { ...one.data, large: false },
      tunes: { layout: null, id: '' },
    }));
    const { value, places } = merged(
      { blocks: base, time: 1 },
      { blocks: base.slice(1), time: 2 },
      { blocks: saved, time: 3 },
    );
    expect([value.blocks.length, places]).toEqual([5, []]);
  });

  it.each([
    ['a block that one removes and the other edits', base.slice(1), base.with(0, block('a', 'new'))],
    ['a block that each replaces by its own', base.with(0, block('m')), base.with(0, block('t'))],
    [
      'a block whose type one changes',
      base.with(0, { ...block('a'), type: 'header' }),
      base.with(0, block('a', 'new')),
    ],
  ])('names %s', (_what, mine, theirs) => {
    expect(merged(base, mine, theirs)).toEqual({ value: mine, places: ['block a'] });
  });
});
