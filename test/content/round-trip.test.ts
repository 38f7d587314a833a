import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { BLOCK_TYPE_NAMES } from '../../src/automad/content/block-types.js';
import { idOf, walkBlocks } from '../../src/automad/content/blocks.js';
import { fieldFromInput, fieldToMarkdown } from '../../src/automad/content/markdown-field.js';
import { fieldProblems, remainingFaultNotes } from '../../src/automad/content/validate.js';
import { ToolError } from '../../src/common/errors.js';
import { context, field, html, markdown, TYPES } from './arbitraries.js';

describe('any stored field', { timeout: 600_000 }, () => {
  it('is generated with all 24 types', () => {
    expect(TYPES.toSorted()).toEqual(BLOCK_TYPE_NAMES.toSorted());
    expect(TYPES).toHaveLength(24);
  });

  it('is unchanged when its Markdown or its blocks are written back', () => {
    fc.assert(
      fc.property(field, context, (stored, site) => {
        for (const input of [
          fieldToMarkdown(stored, site),
          structuredClone(stored),
          JSON.stringify(stored),
        ]) {
          const written = fieldFromInput('+main', input, stored, site);
          expect(JSON.stringify(written.field)).toBe(JSON.stringify(stored));
          expect(written.notes).toEqual(remainingFaultNotes('+main', stored, site));
        }
      }),
    );
  });

  it('keeps every block when text is added before and after', () => {
    fc.assert(
      fc.property(field, context, (stored, site) => {
        const input = `First\n\n${fieldToMarkdown(stored, site)}\n\nLast`;
        const { blocks } = fieldFromInput('+main', input, stored, site).field;
        expect(JSON.stringify(blocks.slice(1, -1))).toBe(JSON.stringify(stored.blocks));
      }),
    );
  });

  it('changes in one word only when that word is changed', () => {
    const holder = fc.tuple(html, html, fc.nat(5)).map(([before, after, kind]) => {
      const text = `${before} ZEBRA ${after}`;
      const [type, data] = [
        ['paragraph', { text, large: true }],
        ['header', { text, level: '3' }],
        [
          'nestedList',
          { style: 'ordered', items: [{ content: before, items: [{ content: text, items: [] }] }] },
        ],
        ['table', { withHeadings: true, content: [[before, text]] }],
        ['quote', { text, caption: after }],
        ['buttons', { primaryText: text, gap: '2rem' }],
      ][kind]!;
      return { id: 'holder', type, data, tunes: { className: 'wide' } };
    });
    fc.assert(
      fc.property(field, holder, field, context, (before, block, inside, site) => {
        const content = { blocks: [block, ...inside.blocks] };
        const stored = {
          blocks: [...before.blocks, { id: 'box', type: 'layoutSection', data: { content }, tunes: [] }],
        };
        const input = fieldToMarkdown(stored, site).replace('ZEBRA', 'OKAPI');
        expect(JSON.stringify(fieldFromInput('+main', input, stored, site).field)).toBe(
          JSON.stringify(stored).replace('ZEBRA', 'OKAPI'),
        );
      }),
    );
  });
});

describe('any Markdown', { timeout: 600_000 }, () => {
  it('typed into the middle of a field is refused with a reason, or adds no fault', () => {
    const faults = (value: unknown, site: object) =>
      new Set(fieldProblems(value, site).map(({ message }) => message));
    fc.assert(
      fc.property(field, markdown, fc.nat(), context, (stored, typed, place, site) => {
        const shown = fieldToMarkdown(stored, site);
        const at = place % (shown.length + 1);
        let written;
        try {
          written = fieldFromInput('+main', shown.slice(0, at) + typed + shown.slice(at), stored, site).field;
        } catch (error) {
          expect(error).toBeInstanceOf(ToolError);
          return;
        }
        expect([...faults(written, site)].filter((fault) => !faults(stored, site).has(fault))).toEqual([]);
      }),
    );
  });

  it('is refused with a reason, or gives valid blocks with unique and repeatable ids, and keeps its words', () => {
    fc.assert(
      fc.property(markdown, markdown, context, (before, after, site) => {
        const input = `${before} ZEBRA ${after}`;
        let written;
        try {
          written = fieldFromInput('+main', input, undefined, site).field;
        } catch (error) {
          expect(error).toBeInstanceOf(ToolError);
          return;
        }
        expect(fieldProblems(written, site)).toEqual([]);
        const ids = walkBlocks(written).map(({ block }) => idOf(block));
        expect(new Set(ids).size).toBe(ids.length);
        expect(fieldFromInput('+main', input, undefined, site).field).toEqual(written);
        expect(fieldFromInput('+main', fieldToMarkdown(written, site), written, site).field).toEqual(written);
        // Markdown itself hides the words of a link definition and of a fence's first line, and a marker takes one as its id.
        if (!/\]:|```|~~~|::/.test(before)) expect(JSON.stringify(written)).toContain('ZEBRA');
      }),
    );
  });
});
