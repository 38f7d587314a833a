import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { isoDate } from '../../src/common/dates.js';
import { asStored, revisionOf } from '../../src/automad/model/document.js';
import { dataFileFor, parseDataFile } from '../../src/automad/backend/folder/data-file.js';
import { freeName, slugOf } from '../../src/automad/model/slug.js';
import { newestInstall } from '../support/real-automad.js';

describe('slugs', () => {
  it('are short, plain and stable', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'grapheme', maxLength: 120 }), (title) => {
        const slug = slugOf(title);
        expect(slug).toMatch(/^[a-z0-9]+(-[a-z0-9]+)*$/);
        expect(slugOf(`${slug}-`)).toBe(slug);
        expect(freeName(slug, [slug]).length).toBeLessThanOrEqual(60);
      }),
    );
  });

  it.skipIf(!newestInstall)("equal Automad's for Western titles", () => {
    const letters = Array.from('abcXYZ019 äöüßÄéèêçñøåłž&+@*._-!?\'"()/');
    const titles = fc.sample(
      fc.string({ unit: fc.constantFrom(...letters), minLength: 1, maxLength: 70 }),
      300,
    );
    const php = `define('AUTOMAD', true); require 'lib/vendor/autoload.php'; require 'automad/src/server/Core/Str.php';
      echo json_encode(array_map(fn ($title) => Automad\\Core\\Str::slug($title, true, 60), json_decode(file_get_contents('php://stdin'))));`;
    const automads = JSON.parse(
      execFileSync('php', ['-r', php], {
        cwd: newestInstall!.root,
        input: JSON.stringify(titles),
        encoding: 'utf8',
      }),
    );
    expect(titles.map((title) => [title, slugOf(title)])).toEqual(
      titles.map((title, index) => [title, automads[index]]),
    );
  });
});

describe('dates', () => {
  const days = fc.date({ min: new Date('1900-01-01'), max: new Date('2200-01-01'), noInvalidDate: true });

  it('mean the same day in every unambiguous spelling', () => {
    fc.assert(
      fc.property(days, (date) => {
        const iso = date.toISOString().slice(0, 10);
        const spelled = (locale: string, dateStyle: any) =>
          date.toLocaleDateString(locale, { dateStyle, timeZone: 'UTC' });
        const spellings = [
          iso,
          iso.replaceAll('-', '/'),
          spelled('de', 'medium'),
          spelled('en-US', 'long'),
          spelled('en-US', 'medium'),
          spelled('en-GB', 'long'),
        ];
        for (const spelling of spellings) expect(isoDate('date', spelling)).toBe(iso);
        expect(Date.parse(isoDate('date', date.toISOString()))).toBe(
          Math.floor(date.getTime() / 1000) * 1000,
        );
      }),
    );
  });

  it.each(['2027-02-30', '31/04/2027', '3/4/27', '2027-01-01T25:00', '1700000000'])('refuse %s', (text) => {
    expect(() => isoDate('date', text)).toThrow(/not a date/);
  });
});

describe('data files', () => {
  const fields = fc
    .dictionary(fc.stringMatching(/^\+?[a-z]{1,6}$/), fc.jsonValue())
    .map((extra) => asStored({ ...extra, title: 'T' }));

  it('hold the versions that were written', () => {
    fc.assert(
      fc.property(fc.option(fields, { nil: undefined }), fields, (draft, published) => {
        const read = parseDataFile(
          JSON.parse(JSON.stringify(dataFileFor({}, { draft, published }, '2.0.0'))),
        )!;
        expect(revisionOf(read)).toBe(revisionOf({ draft, published }));
        expect(revisionOf({ published: read.published })).toBe(revisionOf({ published }));
      }),
    );
  });
});
