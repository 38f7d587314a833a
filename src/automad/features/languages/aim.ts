import { followed, type Origin, pathOf, type SiteAddresses } from '../../content/references/addresses.js';
import { type Block, dataOf, spliceBlocks, typeOf, withData } from '../../content/blocks.js';
import { mapFields } from '../../content/document-texts.js';
import { mapReferences } from '../../content/references/references.js';
import { asStored, type Fields, textOf } from '../../model/document.js';
import { headingId, tunesOf } from '../documents/anchors.js';

export interface Aim {
  site: SiteAddresses;
  /** Where the content is now. Its relative references are spelt out, so that they work from elsewhere. */
  origin: Origin;
  pageFor(url: string): string | undefined;
  componentFor?(id: string): string | undefined;
  /** A page list's `matchUrl`, which is a regular expression. */
  patternFor: (pattern: string) => string;
  /** The anchors that links use. Automad makes a heading's from its words, unless it has an id. */
  anchors?: ReadonlySet<string>;
  /** For the texts that a form leaves to Automad, which has them in one language only. */
  formTexts?: Fields;
}

function aimedBlock(block: unknown, { origin, anchors, formTexts, patternFor }: Aim): unknown {
  const [type, data] = [typeOf(block), dataOf(block)];
  if (type === 'pagelist' && data['matchUrl'])
    return withData(block, { matchUrl: patternFor(textOf(data['matchUrl'])) });
  if (type === 'mail') return withData(block, { ...formTexts, ...asStored(data) });
  if (type === 'filelist' && origin && !data['glob']) return withData(block, { glob: '*.*' });
  if (type !== 'header' || tunesOf(block)['id'] || !anchors?.has(headingId(block))) return undefined;
  return { ...(block as Block), tunes: { ...tunesOf(block), id: headingId(block) } };
}

/** Content with its links, buttons, page lists and components aimed at another language. Files stay where they are. */
export function aimed(fields: Fields, aim: Aim): Fields {
  const { site, origin } = aim;
  const prepared = mapFields(
    fields,
    (_field, tree) =>
      spliceBlocks(tree, ({ block }) => {
        const changed = aimedBlock(block, aim);
        return changed ? [changed] : undefined;
      }),
    (_field, value) => value,
  );
  return mapReferences(prepared, (reference) => {
    if (reference.kind === 'component') return aim.componentFor?.(reference.target);
    const path = pathOf(reference, origin, site);
    const page = path && aim.pageFor(path);
    const written = followed(reference, {
      relocation: page ? [[path, page]] : [],
      before: origin,
      after: undefined,
      site,
    });
    // Automad answers a trailing slash with one more redirect.
    return page ? written?.replace(/(?<=^[^?#]*[^/?#])\/(?=[?#]|$)/, '') : written;
  });
}
