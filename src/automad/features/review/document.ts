import { SIDES } from './camera.js';
import type { ShownFile, ShownFiles } from './files.js';
import { type Content, counted, Markup, markup } from './markup.js';
import { type Group, type Item } from './overview.js';
import { type Section, sectionMarkup } from './sections.js';
import { STYLES } from './styles.js';
import type { Subject } from './subjects.js';
import { clipped } from './words.js';

const OPEN_ITEMS = 6;
const MOST_IN_LEAD = 3;
const POLICY =
  "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";
const FILE_NOTES = { add: 'New', replace: 'Replaced', caption: 'New caption', delete: 'Deleted' };
const HEADINGS: Record<Group['kind'], string> = {
  conflict: 'To settle first',
  problem: 'New problems',
  public: 'Becomes public',
  gone: 'Disappears',
  moved: 'Gets a new address',
  redirect: 'Redirects',
  changed: 'Changes',
  site: 'Across the site',
  unseen: 'Stays out of sight',
  solved: 'Problems solved',
};

export interface Review {
  stage: string;
  sitename: string;
  time: Date;
  /** A phrase for each kind of change. */
  effects: string[];
  groups: Group[];
  files: ShownFiles;
  sections: Section[];
  /** What the review leaves out, and why. */
  limits: string[];
}

type Anchors = Map<Subject | undefined, string>;

function itemMarkup({ title, where, notes, subject }: Item, anchors: Anchors): Markup {
  const id = anchors.get(subject);
  return markup`<li>
    ${id ? markup`<a href="#${id}">${clipped(title, 160)}</a>` : markup`<b>${clipped(title, 160)}</b>`}
    ${where && markup` <span class="where">${where}</span>`}
    ${notes?.map((note) => markup`<p>${clipped(note)}</p>`)}
  </li>`;
}

function groupMarkup({ kind, total, items, note }: Group, anchors: Anchors): Markup {
  const rows = items.map((item) => itemMarkup(item, anchors));
  const open = total > OPEN_ITEMS + 2 ? OPEN_ITEMS : total;
  return markup`<section class="group ${kind}">
    <h2>${HEADINGS[kind]} <span class="count">${total}</span></h2>
    <ul>${rows.slice(0, open)}</ul>
    ${
      total > open &&
      markup`<details><summary>${total - open} more</summary>
        <ul>${rows.slice(open)}${total > rows.length && markup`<li><p>${total - rows.length} more are not listed.</p></li>`}</ul>
      </details>`
    }
    ${note && markup`<p class="aside">${note}</p>`}
  </section>`;
}

function fileNote({ does, from, name, url }: ShownFile): string {
  if (does !== 'move') return FILE_NOTES[does];
  if (from!.url === url) return `Renamed, was ${from!.name}`;
  return `Moved from ${from!.url ?? 'the shared files'}${from!.name === name ? '' : `, was ${from!.name}`}`;
}

function fileMarkup(file: ShownFile): Markup {
  const { name, url, does, before, after } = file;
  const images = (does === 'caption' ? (['after'] as const) : SIDES).map((side) => {
    const source = file[side]?.source;
    return source && markup`<img src="${source}" alt="${name}, ${side === 'before' ? 'now' : 'afterwards'}">`;
  });
  const isCaptioned = after && (before?.caption ?? '') !== after.caption;
  return markup`<li class="${does}">
    <div class="thumbs">${images.some(Boolean) ? images : markup`<span>${name.split('.').at(-1)}</span>`}</div>
    <b>${name}</b>
    <p>${fileNote(file)} · ${(after ?? before)?.size} · ${url ?? 'shared by all pages'}</p>
    ${isCaptioned && markup`<p>${before?.caption && markup`<del>${clipped(before.caption)}</del>`}${after.caption && markup`<ins>${clipped(after.caption)}</ins>`}</p>`}
  </li>`;
}

function filesMarkup({ total, shown }: ShownFiles): Content {
  return (
    total > 0 &&
    markup`<section class="files">
      <h2>Images and files <span class="count">${total}</span></h2>
      <ul>${shown.map(fileMarkup)}</ul>
      ${total > shown.length && markup`<p class="aside">${counted(total - shown.length, 'more file is', 'more files are')} not listed.</p>`}
    </section>`
  );
}

function leadOf(effects: string[]): string {
  if (effects.length === 0)
    return 'The site would stay as it is: these changes cancel out, or the site already has them.';
  const rest = effects.length > MOST_IN_LEAD ? ' The rest is listed below.' : '';
  const list = new Intl.ListFormat('en-GB').format(effects.slice(0, MOST_IN_LEAD));
  return `None of this is on the site yet. If you agree, ${list}.${rest}`;
}

function verdictOf(groups: Group[]): Markup {
  const [conflicts, problems] = ['conflict', 'problem'].map(
    (kind) => groups.find((group) => group.kind === kind)?.total,
  );
  if (conflicts)
    return markup`<p class="verdict conflict">${counted(conflicts, 'clash', 'clashes')} with newer changes on the site</p>`;
  return problems
    ? markup`<p class="verdict problem">${counted(problems, 'new problem')} to look at</p>`
    : markup`<p class="verdict public">No new problems found</p>`;
}

/** One file that needs nothing else. It holds no script, and its policy would let none run. */
export function reviewDocument({
  stage,
  sitename,
  time,
  effects,
  groups,
  files,
  sections,
  limits,
}: Review): string {
  const anchors: Anchors = new Map(sections.map(({ subject }, at) => [subject, `part-${at + 1}`]));
  const isUrgent = ({ kind }: Group): boolean => kind === 'conflict' || kind === 'problem';
  const name =
    stage === 'default' ? 'Prepared changes' : stage.replace(/(?<=\p{L})[-_]|[-_](?=\p{L})/gu, ' ');
  const date = time.toLocaleString('en-GB', { dateStyle: 'long', timeStyle: 'short' });
  const hasMarks = sections.some(
    ({ pictures, subject }) => pictures?.shots && subject.before && subject.after,
  );
  return markup`<!doctype html><html lang="en"><head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${POLICY}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta name="robots" content="noindex">
    <title>Review: ${name}</title>
    <style>${new Markup(STYLES)}</style>
  </head><body><main>
    <header class="top">
      <p class="site">${sitename ? `${sitename} · ` : ''}For your review</p>
      <h1>${name}</h1>
      <p class="lead">${leadOf(effects)}</p>
      ${verdictOf(groups)}
    </header>
    ${groups.filter(isUrgent).map((group) => groupMarkup(group, anchors))}
    <div class="groups">${groups.filter((group) => !isUrgent(group)).map((group) => groupMarkup(group, anchors))}</div>
    ${limits.length > 0 && markup`<ul class="limits">${limits.map((limit) => markup`<li>${limit}</li>`)}</ul>`}
    ${
      sections.length > 0 &&
      markup`<section class="pages">
        <h2>Page by page</h2>
        ${hasMarks && markup`<p class="legend"><span class="added">New</span><span class="changed">Changed</span><span class="removed">Removed</span></p>`}
        ${sections.map((section) => sectionMarkup(section, anchors.get(section.subject)!))}
      </section>`
    }
    ${filesMarkup(files)}
    <footer>Made by Sitewright on ${date}, from the stage “${stage}” and the site as it was then. A release can be undone in one step.</footer>
  </main></body></html>`.source;
}
