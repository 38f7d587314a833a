import { firstFew } from '../../../common/paging.js';
import { counted } from './markup.js';
import type { Section } from './sections.js';
import type { Subject } from './subjects.js';

const MOST_NAMED = 4;

interface Coverage {
  subjects: Subject[];
  sections: Section[];
  /** The number of changed pages without a section. */
  unshown: number;
  /** Why pictures could not be taken. */
  noPictures?: string;
  /** How many pages the check rendered, if not all. */
  rendered?: number;
  hidesComponents: boolean;
}

/** What a review leaves out, and why. */
export function limitsOf({
  subjects,
  sections,
  unshown,
  noPictures,
  rendered,
  hidesComponents,
}: Coverage): string[] {
  const named = (names: string[]): string | undefined =>
    firstFew([...new Set(names)], MOST_NAMED)?.join(', ');
  const hasPictures = sections.some(({ pictures }) => pictures);
  const asText = sections.filter(({ content }) => content).length;
  const layouts = subjects.filter(
    (one) => one.reason === 'sample' && !sections.some(({ subject }) => subject === one),
  );
  const stuck = named(sections.flatMap(({ subject, pictures }) => (pictures?.isStuck ? subject.ref : [])));
  const hosts = named(sections.flatMap(({ pictures }) => pictures?.shots?.blocked ?? []));
  const lack = hasPictures
    ? 'Some pictures are missing.'
    : 'There are no pictures, so pages are shown as text, without the design of the site.';
  return [
    stuck && `These pages did not finish loading in a browser, and may not for visitors: ${stuck}.`,
    noPictures && `${lack} ${noPictures}`,
    !noPictures &&
      asText > 0 &&
      `To keep the review small and quick, ${counted(asText, 'page is', 'pages are')} shown as text, without pictures.`,
    unshown > 0 &&
      `${counted(unshown, 'further page is', 'further pages are')} only counted above, and not shown.`,
    !noPictures &&
      layouts.length > 0 &&
      `${counted(layouts.length, 'page layout has', 'page layouts have')} no example here.`,
    rendered !== undefined &&
      `The content of all pages was checked for problems, but ${rendered > 0 ? `only ${rendered}` : 'none'} of them as visitors get them.`,
    hosts && `The pictures lack what pages load from elsewhere: ${hosts}.`,
    hasPictures &&
      hidesComponents &&
      'The pictures may lack reused sections, because a draft hides their public version.',
  ].filter((limit) => typeof limit === 'string');
}
