import fc from 'fast-check';
import { expect, it } from 'vitest';
import { ApiMedia } from '../../src/automad/backend/api/media.js';
import { safeName } from '../../src/automad/features/media/file-names.js';

it('makes of any name one that Automad keeps and that stays as it is', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme', maxLength: 150, size: 'max' }), (stem) => {
      const name = safeName(`${stem}.PNG`);
      expect(name).toMatch(/^[a-z0-9-]+\.png$/);
      expect(ApiMedia.prototype.keepsName(name)).toBe(true);
      expect(safeName(name)).toBe(name);
    }),
  );
});
