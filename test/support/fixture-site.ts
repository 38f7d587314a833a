import { scratchFolder, writeFiles } from './scratch.js';

const layout = (body: string) => `<!DOCTYPE html>
<html lang="en">
<head><meta charset="utf-8"><title>@{ title } - @{ sitename }</title></head>
<body><main><h1>@{ title }</h1>${body}</main><footer>@{ +footer }</footer></body>
</html>
`;

export const THEME_FILES = {
  'packages/test/plain/theme.json': '{"name": "Plain"}',
  'packages/test/plain/page.php': layout('<p class="intro">@{ intro }</p>@{ +main }'),
  'packages/test/plain/post.php': layout(
    "<time>@{ date | dateFormat ('Y-m-d') }</time><p>@{ tags }</p>@{ textTeaser | markdown }@{ +main }",
  ),
  'packages/test/plain/page_not_found.php': layout('Not found'),
  'packages/test/other/theme.json': '{"name": "Other"}',
  'packages/test/other/page.php': layout('<p>Other theme</p>@{ +main }'),
};

export function paragraphs(...texts: string[]) {
  return {
    blocks: texts.map((text, index) => ({
      id: `p${index + 1}`,
      type: 'paragraph',
      data: { text },
      tunes: [],
    })),
  };
}

const STAMPS = { ':created': '2026-01-05T10:00:00+00:00', ':lastModified': '2026-01-05T10:00:00+00:00' };

export function publishedFile(fields: object) {
  const published = { ...STAMPS, ':lastPublished': STAMPS[':created'], ...fields };
  return JSON.stringify({ draft: [], published }, null, 4);
}

export function pageFile(slug: string, title: string, fields: object = {}) {
  return publishedFile({
    title,
    slug,
    template: 'page',
    private: false,
    '+main': paragraphs(`Text of ${title}.`),
    ...fields,
  });
}

export const SITE_FILES = {
  ...THEME_FILES,
  'shared/data': publishedFile({
    sitename: 'Test Site',
    theme: 'test/plain',
    '+footer': paragraphs('Footer text'),
  }),
  'pages/data': pageFile('', 'Home', {
    slug: undefined,
    '+main': paragraphs('Read <a href="/blog/first">the first post</a>.'),
  }),
  'pages/index': '["about", "blog", "team", "contact"]',
  'pages/about/data': pageFile('about', 'About', {
    intro: 'Who we are',
    metaDescription: 'About us',
    leftover: 'kept',
  }),
  'pages/blog/data': pageFile('blog', 'Blog'),
  'pages/blog/index': '["second", "first", "custom"]',
  'pages/blog/first/data': pageFile('first', 'First', {
    template: 'post',
    date: '2026-02-01',
    tags: 'news, Café',
  }),
  'pages/blog/second/data': pageFile('second', 'Second', {
    template: 'post',
    date: '2026-03-01',
    tags: 'news',
  }),
  'pages/blog/custom/data': pageFile('custom', 'A Post With Its Own Slug', {
    template: 'post',
    date: '2026-04-01',
  }),
  'pages/team/data': pageFile('team', 'Team', { private: true }),
  'pages/team/notes/data': pageFile('notes', 'Notes'),
  'pages/contact/data': pageFile('contact', 'Contact', { hidden: true }),
};

/** Our small test site, as a folder of content and two themes. */
export function fixtureSite(extraFiles: Record<string, string | Buffer> = {}) {
  return scratchFolder({ ...SITE_FILES, ...extraFiles });
}

/** Adds `count` pages in sections of fifty, and returns their URLs in tree order. */
export function addManyPages(root: string, count: number, fields: (index: number) => object = () => ({})) {
  const urls: string[] = [];
  for (let index = 0; index < count; index++) {
    const section = `/section-${String(Math.floor(index / 50)).padStart(3, '0')}`;
    const url = index % 50 === 0 ? section : `${section}/page-${String(index).padStart(5, '0')}`;
    writeFiles(root, {
      [`pages${url}/data`]: pageFile(url.split('/').at(-1)!, `Page ${index}`, fields(index)),
    });
    urls.push(url);
  }
  return urls;
}
