import { readFileSync } from 'node:fs';
import { MAIL_TEXTS } from '../../src/automad/content/block-types.js';
import { packagePath } from '../../src/common/package.js';
import { HEIC, locatedPhoto, picture } from '../media/photos.js';
import { pageFile, publishedFile } from '../support/fixture-site.js';
import { scratchFolder } from '../support/scratch.js';

export const PHOTO = readFileSync(packagePath('examples/automad-site/pages/shelf.jpg'));

export const block = (id: string, type: string, data: object) => ({ id, type, data, tunes: [] });
export const text = (id: string, html: string) => block(id, 'paragraph', { text: html });
const raw = (code: string) => block('b', 'raw', { code });
const figure = (url: string, alt = 'A') => ({
  ...block('b', 'image', { url, alt, caption: 'By <i>Kim</i>', link: '/', openInNewTab: false }),
  tunes: { className: 'framed' },
});

/** A page that is sound, but for `blocks` and `fields`. */
export function page(slug: string, blocks: object[] = [], fields: object = {}) {
  const main = { blocks: [text('intro', `All about ${slug || 'home'}.`), ...blocks] };
  return { [`pages/${slug}/data`]: pageFile(slug, `Page ${slug}`, { '+main': main, ...fields }) };
}

export const template = (line5 = '', wrapper = 'main') => `<!DOCTYPE html>
<html>
<head></head>
<body><${wrapper}><h1>@{ title }</h1>@{ +main }
${line5}
</${wrapper}><@ parts/end.php @></body>
</html>
`;

export function soundSite(files: Record<string, string | Buffer> = {}) {
  return scratchFolder({
    'packages/test/plain/theme.json': '{"name": "Plain"}',
    'packages/test/plain/page.php': template(),
    'packages/test/plain/parts/end.php': '<div>@{ +footer }</div>',
    'shared/data': publishedFile({ sitename: 'Test', theme: 'test/plain' }),
    ...page(''),
    ...files,
  });
}

const WIDE = await picture(2600, 200).jpeg().toBuffer();
const MAIL = block('mail', 'mail', {
  to: 'a@example.com',
  ...Object.fromEntries(MAIL_TEXTS.map((key) => [key, ''])),
});
const theme = 'test/plain';
const inBlock = (rule: string, slug: string) => ({ rule, url: `/${slug}`, field: '+main', block_id: 'b' });
const inTemplate = (rule: string, name: string) => ({ rule, theme, file: `${name}.php`, line: 5 });
const withTemplate = (name: string, source: string) => ({
  [`packages/test/plain/${name}.php`]: source,
  ...page(name, [], { template: name }),
});
const draftOf = (file: string, keepPublished: boolean) => {
  const { published } = JSON.parse(file);
  return JSON.stringify({
    draft: { ...published, title: `${published.title}!` },
    published: keepPublished ? published : undefined,
  });
};

interface Planted {
  files: Record<string, string | Buffer>;
  finding: Record<string, unknown>;
  /** Whether it shows without rendering. */
  stored?: boolean;
}

export const PLANTED: Record<string, Planted> = {
  'a link to no page': {
    files: page('dead', [text('b', '<a href="/anchr">x</a>')]),
    finding: { ...inBlock('seo/broken-link', 'dead'), hint: 'Did you mean /anchor?' },
    stored: true,
  },
  'a button that leads to no file': {
    files: page('pdf', [block('b', 'buttons', { primaryText: 'Menu', primaryLink: 'menu.pdf' })]),
    finding: { ...inBlock('seo/broken-link', 'pdf'), message: 'There is no file at "/pages/pdf/menu.pdf".' },
    stored: true,
  },
  'a redirect to no page': {
    files: page('moved', [], { url: '/nowhere' }),
    finding: { rule: 'seo/broken-link', url: '/moved', field: 'url' },
    stored: true,
  },
  'a link to a private page': {
    files: {
      ...page('secret', [], { private: true }),
      ...page('tell', [text('b', '<a href="/secret">x</a>')]),
    },
    finding: inBlock('site/unpublished-link', 'tell'),
    stored: true,
  },
  'a broken link in the shared footer': {
    files: {
      'shared/data': publishedFile({
        sitename: 'Test',
        theme,
        '+footer': { blocks: [text('b', '<a href="/imprint">Imprint</a>')] },
      }),
    },
    finding: { rule: 'seo/broken-link', document: 'shared', field: '+footer', block_id: 'b' },
    stored: true,
  },
  'a missing image': {
    files: page('gone', [raw('<img src="gone.jpg" alt="Gone" width="1" height="1">')]),
    finding: inBlock('site/missing-file', 'gone'),
    stored: true,
  },
  'an image block with a misspelt file': {
    files: page('typo', [block('b', 'image', { url: '/shared/lgo.jpg', alt: 'Logo' })]),
    finding: { ...inBlock('site/missing-file', 'typo'), hint: 'Did you mean logo.jpg?' },
    stored: true,
  },
  'an image block without alt text': {
    files: { ...page('mute', [figure('a.jpg', '')]), 'pages/mute/a.jpg': PHOTO },
    finding: inBlock('a11y/img-alt', 'mute'),
    stored: true,
  },
  'an unused file': {
    files: { 'pages/dead/old.jpg': PHOTO },
    finding: { rule: 'site/unused-media', url: '/dead', file: 'old.jpg' },
    stored: true,
  },
  'a missing template': {
    files: page('lost', [], { template: 'paje' }),
    finding: { rule: 'site/missing-template', url: '/lost', field: 'template' },
    stored: true,
  },
  'an unknown block type': {
    files: page('odd', [block('b', 'heading', { text: 'x' })]),
    finding: { ...inBlock('site/invalid-block', 'odd'), severity: 'error' },
    stored: true,
  },
  'a component that does not exist': {
    files: page('part', [block('b', 'component', { id: 'nope' })]),
    finding: { ...inBlock('site/invalid-block', 'part'), severity: 'warning' },
    stored: true,
  },
  'a waiting draft': {
    files: { 'pages/waiting/data': draftOf(page('waiting')['pages/waiting/data']!, true) },
    finding: { rule: 'site/waiting-draft', url: '/waiting' },
    stored: true,
  },
  'a page that was never published': {
    files: { 'pages/new/data': draftOf(page('new')['pages/new/data']!, false) },
    finding: { rule: 'site/waiting-draft', url: '/new', message: 'The page has never been published.' },
    stored: true,
  },
  'a long description': {
    files: page('wordy', [], { metaDescription: 'word '.repeat(40).trim() }),
    finding: { rule: 'seo/description', url: '/wordy', field: 'metaDescription' },
    stored: true,
  },
  'an unclosed block in a template': {
    files: withTemplate('leak', template('<@ if @{ title } @>')),
    finding: inTemplate('site/template-leak', 'leak'),
    stored: true,
  },
  'a PHP syntax error': {
    files: withTemplate('syntax', template('<?php echo (; ?>')),
    finding: inTemplate('site/template-error', 'syntax'),
    stored: true,
  },
  'a photo with its location': {
    files: { ...page('trip', [figure('a.jpg')]), 'pages/trip/a.jpg': await locatedPhoto() },
    finding: { rule: 'site/photo-location', url: '/trip', file: 'a.jpg' },
    stored: true,
  },
  'a HEIC photo with its location, named as a JPEG': {
    files: {
      ...page('heic', [text('b', '<a href="a.jpg">Photo</a>')]),
      'pages/heic/a.jpg': Buffer.concat([HEIC, await locatedPhoto()]),
    },
    finding: { rule: 'site/photo-location', url: '/heic', file: 'a.jpg' },
    stored: true,
  },
  'a title that the theme prints, and that is too long': {
    files: {
      'packages/test/plain/titled.php': template().replace('<head>', '<head><title>@{ title }</title>'),
      ...page('titled', [], { template: 'titled', title: 'Another long title '.repeat(4).trim() }),
    },
    finding: { rule: 'seo/title', url: '/titled', field: 'title' },
  },
  'a photo that lies on its side': {
    files: {
      ...page('side', [figure('a.jpg')]),
      'pages/side/a.jpg': await picture().withMetadata({ orientation: 6 }).jpeg().toBuffer(),
    },
    finding: { rule: 'site/photo-orientation', url: '/side', file: 'a.jpg' },
    stored: true,
  },
  'an oversized image, beside a download of that size': {
    files: {
      ...page('wide', [figure('/shared/wide.jpg'), text('c', '<a href="print.jpg">For print</a>')]),
      'shared/wide.jpg': WIDE,
      'pages/wide/print.jpg': WIDE,
    },
    finding: { rule: 'perf/oversized-image', document: 'shared', file: 'wide.jpg' },
    stored: true,
  },
  'an image of another host': {
    files: page('far', [raw('<img src="https://images.invalid/a.png" alt="Far" width="1" height="1">')]),
    finding: inBlock('site/remote-image', 'far'),
    stored: true,
  },
  'an SVG in an image block': {
    files: { ...page('vector', [figure('a.svg')]), 'pages/vector/a.svg': '<svg></svg>' },
    finding: { ...inBlock('site/invalid-block', 'vector'), severity: 'error' },
    stored: true,
  },
  'a list whose items are strings': {
    files: page('items', [{ id: 'b', type: 'nestedList', data: { items: ['One', 'Two'] }, tunes: [] }]),
    finding: { ...inBlock('site/invalid-block', 'items'), severity: 'error' },
    stored: true,
  },
  'a page list with a misspelt tag': {
    files: page('list', [block('b', 'pagelist', { filter: 'Fern' })], { tags: 'ferns' }),
    finding: inBlock('site/empty-list', 'list'),
    stored: true,
  },
  "a theme's list of a page that does not exist": {
    files: withTemplate('menu', template("<@ newPagelist { type: 'children', context: '/x' } @>")),
    finding: inTemplate('site/empty-list', 'menu'),
    stored: true,
  },
  'a page number from the visitor': {
    files: withTemplate(
      'paged',
      template('<@ set { :p: @{ ?page } } @><@ newPagelist { limit: 2, page: @{ :p } } @>'),
    ),
    finding: { ...inTemplate('site/template-error', 'paged'), severity: 'warning' },
    stored: true,
  },
  'the second of two snippets fails': {
    files: page('snip', [
      block('ok', 'snippet', { snippet: '@{ title }', file: '' }),
      block('b', 'snippet', { snippet: '@{ title | strlen | /0 }', file: '' }),
    ]),
    finding: inBlock('site/server-error', 'snip'),
  },
  'an image too thin for its preview': {
    files: {
      ...page('rule', [figure('a.jpg')]),
      'pages/rule/a.jpg': await picture(500, 2).jpeg().toBuffer(),
    },
    finding: inBlock('site/server-error', 'rule'),
  },
  'a PHP exception': {
    files: withTemplate('throws', template('<?php nope(); ?>')),
    finding: {
      ...inTemplate('site/server-error', 'throws'),
      message: 'Automad answers 500: Call to undefined function nope()',
    },
  },
  'a template tag in text': {
    files: page('tag', [text('b', 'Hello @{ name }, and <code>@{ fine }</code>')]),
    finding: inBlock('site/template-leak', 'tag'),
  },
  'a long title': {
    files: page('long', [], { title: 'A very long title '.repeat(4).trim() }),
    finding: { rule: 'seo/title', url: '/long', field: 'metaTitle' },
  },
  'a repeated description': {
    files: page('twin', [], { metaDescription: 'All about home.' }),
    finding: { rule: 'seo/duplicate-meta', url: '/twin', field: 'metaDescription' },
  },
  'a skipped heading level': {
    files: page('skip', [
      block('ok', 'header', { text: 'Two', level: 2 }),
      block('b', 'header', { text: 'Four', level: 4 }),
    ]),
    finding: inBlock('a11y/heading-order', 'skip'),
  },
  'a link to no anchor of another page': {
    files: page('anchor', [text('ok', '<a href="/skip#two">x</a>'), text('b', '<a href="/skip#tow">x</a>')]),
    finding: { ...inBlock('a11y/broken-anchor', 'anchor'), hint: 'Did you mean two?' },
  },
  'a repeated id': {
    files: page('ids', [block('ok', 'raw', { code: '<div id="x">1</div>' }), raw('<span id="x">2</span>')]),
    finding: inBlock('a11y/duplicate-id', 'ids'),
  },
  'a control without a label': {
    files: page('form', [raw('<div><input name="q"><input name="trap" hidden></div>'), MAIL]),
    finding: inBlock('a11y/form-label', 'form'),
  },
  'weak contrast': {
    files: page('pale', [raw('<div style="color:#999;background:#fff">x</div>')]),
    finding: inBlock('a11y/color-contrast', 'pale'),
  },
  'a button without a name': {
    files: withTemplate('icon', template('<button class="menu"><svg></svg></button>')),
    finding: inTemplate('a11y/accessible-name', 'icon'),
  },
  'a positive tabindex': {
    files: withTemplate('order', template('<div tabindex="2">@{ title }</div>')),
    finding: inTemplate('a11y/tabindex', 'order'),
  },
  'an unknown role': {
    files: withTemplate('role', template('<div role="navigaton">x</div>')),
    finding: { ...inTemplate('a11y/aria-role', 'role'), hint: 'Did you mean navigation?' },
  },
  'an image without a size': {
    files: {
      ...withTemplate('size', template('<img src="/shared/logo.jpg" alt="Logo">')),
      'shared/logo.jpg': PHOTO,
    },
    finding: inTemplate('perf/image-dims', 'size'),
  },
  'a missing script of the theme': {
    files: withTemplate('script', template('<script src="/packages/@{ theme }/app.js"></script>')),
    finding: inTemplate('site/missing-file', 'script'),
  },
  'no landmark': {
    files: withTemplate('flat', template('', 'div')),
    finding: { rule: 'a11y/landmark', theme, file: 'flat.php' },
  },
};

export const faultySite = () =>
  soundSite(Object.assign({}, ...Object.values(PLANTED).map(({ files }) => files)));
