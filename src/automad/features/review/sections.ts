import { type BeforeAndAfter, type Device, type Picture, type PicturePair, SIDES } from './camera.js';
import type { Band, Mark } from './marks.js';
import { type Content, counted, type Markup, markup } from './markup.js';
import { unseenNote } from './overview.js';
import type { Pictures } from './pictures.js';
import type { Subject } from './subjects.js';
import type { WordChange, Words } from './words.js';

const MOST_CHANGES = 30;
const OPEN_CHANGES = 6;
const BADGES = {
  public: 'Becomes public',
  changed: 'Changes',
  sample: 'Example page',
  unseen: 'Stays out of sight',
  gone: 'Disappears',
  'side-effect': 'Changes as a result',
};
const DOES = { add: 'added', remove: 'removed', change: 'changed', move: 'moved' };
const DIFFERS = {
  marked: undefined,
  restyled: 'Colours or lettering change all over this page, so only new and changed content is marked.',
  layout: 'The content is the same. Spacing, sizes or details of the look change.',
  not: 'This page looks the same afterwards.',
};

/** All that the review shows of one subject. */
export interface Section {
  subject: Subject;
  words: WordChange[];
  pictures?: Pictures;
  /** In place of pictures. */
  content?: BeforeAndAfter<Markup>;
  note?: string;
}

function wordsIn(words: Words[]): Content {
  return words.map(({ text, is }) =>
    is === 'same' ? text : is === 'added' ? markup`<ins>${text}</ins>` : markup`<del>${text}</del>`,
  );
}

function changeRow({ label, does, words, targets }: WordChange, isSecret?: boolean): Markup {
  const isUnseen = does === 'change' && targets.length === 0 && words.every(({ is }) => is === 'same');
  return markup`<div class="change">
    <dt>${label} <span>${DOES[does]}</span></dt>
    <dd>
      ${words.length > 0 && markup`<p>${wordsIn(words)}</p>`}
      ${targets.length > 0 && markup`<p class="aside">Link or file: ${wordsIn(targets)}</p>`}
      ${isUnseen && !isSecret && markup`<p class="aside">The words stay; the formatting or a setting changes.</p>`}
    </dd>
  </div>`;
}

function changeList({ words, subject }: Section): Content {
  const rows = words.slice(0, MOST_CHANGES).map((change) => changeRow(change, subject.inOthersDraft));
  // All of a new page is new, and its picture shows that better.
  const open = !subject.before ? 0 : rows.length > OPEN_CHANGES + 2 ? OPEN_CHANGES : rows.length;
  const rest = words.length - rows.length;
  return [
    open > 0 && markup`<dl>${rows.slice(0, open)}</dl>`,
    rows.length > open &&
      markup`<details><summary>${open > 0 ? counted(words.length - open, 'more change') : 'Read the text'}</summary>
        <dl>${rows.slice(open)}</dl>
        ${rest > 0 && markup`<p class="aside">${counted(rest, 'further change is', 'further changes are')} not listed.</p>`}
      </details>`,
  ];
}

function markIn(band: Band, width: number, mark: Mark): Content {
  if (mark.y > band.y + band.height || mark.y + mark.height < band.y) return undefined;
  const share = (part: number, whole: number): string => `${((100 * part) / whole).toFixed(2)}%`;
  const box = `left:${share(mark.x, width)};width:${share(mark.width, width)};top:${share(mark.y - band.y, band.height)};height:${share(mark.height, band.height)}`;
  return markup`<i class="mark ${mark.is}" style="${box}"></i>`;
}

function pictureOf({ width, height, marks, bands }: Picture, alt: string): Markup {
  const gap = (from: number, to: number): Content => {
    const hasMarks = marks.some(({ y, height: tall }) => y + tall > from && y < to);
    const text = hasMarks
      ? 'More changes, not pictured'
      : to === height
        ? 'The page goes on'
        : 'Same content';
    return to > from && markup`<p class="gap">${text}</p>`;
  };
  const ends = [0, ...bands.map((band) => band.y + band.height)];
  return markup`<div class="frame">
    ${bands.map(
      (band, at) => markup`${gap(ends[at]!, band.y)}<div class="band">
        <img src="${band.source}" width="${width}" height="${band.height}" alt="${alt}">
        ${marks.map((mark) => markIn(band, width, mark))}
      </div>`,
    )}
    ${gap(ends.at(-1)!, height)}
  </div>`;
}

function captionOf(side: 'before' | 'after', { reason }: Subject): string {
  return side === 'before' ? 'Now' : reason === 'unseen' ? 'Afterwards, if it were public' : 'Afterwards';
}

function pair(subject: Subject, sides: BeforeAndAfter<Content>): Content {
  return SIDES.map(
    (side) =>
      sides[side] &&
      markup`<figure class="${side}"><figcaption>${captionOf(side, subject)}</figcaption>${sides[side]}</figure>`,
  );
}

function picturesOf({ subject }: Section, { shots, instead }: Pictures, id: string): Content {
  const on = (name: string, pictures: PicturePair | undefined): BeforeAndAfter<Content> => {
    const one = (side: 'before' | 'after'): Content => {
      const picture = pictures?.[side];
      if (instead[side]) return markup`<p class="instead">${instead[side]}</p>`;
      if (side === 'before' && pictures?.differs === 'not') return undefined;
      return (
        picture &&
        pictureOf(picture, `${subject.title} on a ${name}, ${captionOf(side, subject).toLowerCase()}`)
      );
    };
    return { before: one('before'), after: one('after') };
  };
  if (!shots) return markup`<div class="pair">${pair(subject, on('computer', undefined))}</div>`;
  const isSame = shots.desktop.differs === 'not' && shots.mobile.differs === 'not';
  const panel = (device: Device, name: string): Markup => {
    const note = !isSame && DIFFERS[shots[device].differs];
    return markup`<div class="panel ${device}">
      ${note && markup`<p class="aside">${note}</p>`}
      <div class="pair">${pair(subject, on(name, shots[device]))}</div>
    </div>`;
  };
  // With one picture for each device, there is room for both side by side.
  if (!subject.before || !subject.after || isSame)
    return markup`${isSame && markup`<p class="aside">${DIFFERS.not}</p>`}<div class="both">${panel('desktop', 'computer')}${panel('mobile', 'phone')}</div>`;
  const hasMarks = [shots.desktop, shots.mobile].some((both) =>
    SIDES.some((side) => both[side]?.marks.length),
  );
  return markup`<div class="pictures">
    <div class="controls">
      <span class="tabs">
        <label><input type="radio" name="${id}" checked>Computer</label>
        <label><input type="radio" name="${id}" class="phone">Phone</label>
      </span>
      ${hasMarks && markup`<label><input type="checkbox" class="marking" checked>Mark the changes</label>`}
    </div>
    ${panel('desktop', 'computer')}${panel('mobile', 'phone')}
  </div>`;
}

function introOf({ subject }: Section): string | undefined {
  if (subject.reason === 'sample') return 'It stands for all pages that have this layout.';
  if (subject.reason === 'changed' && !subject.after?.fields)
    return 'Its images or files change. They are listed at the end.';
  if (subject.inOthersDraft)
    return `${unseenNote(subject)}. Their work is not shown here, so there are only the new words, and no pictures.`;
  return subject.reason === 'unseen' ? `${unseenNote(subject)}, so visitors do not get this.` : undefined;
}

export function sectionMarkup(section: Section, id: string): Markup {
  const { subject, pictures, content, note } = section;
  const [from, to] = [subject.before?.page?.url, subject.after?.page?.url];
  return markup`<article id="${id}">
    <header>
      <h3>${subject.title}</h3>
      <span class="badge ${subject.reason}">${BADGES[subject.reason]}</span>
      <p class="where">${to ?? from}${from && to && from !== to && `, was ${from}`}</p>
    </header>
    ${[introOf(section), note].map((text) => text && markup`<p class="aside">${text}</p>`)}
    ${changeList(section)}
    ${pictures && picturesOf(section, pictures, id)}
    ${content && markup`<div class="pair">${pair(subject, content)}</div>`}
  </article>`;
}
