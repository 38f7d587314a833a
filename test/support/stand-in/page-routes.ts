import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { slugOf } from '../../../src/automad/model/slug.js';
import { findThemes } from '../../../src/automad/templates/theme-finder.js';
import { type DataFile, type Disk, isEmpty } from './disk.js';

export type Routes = Record<string, (body: any, disk: Disk, signedIn: boolean) => object>;

export const RESERVED = [
  'title',
  'url',
  'slug',
  'date',
  'tags',
  'hidden',
  'private',
  'theme',
  'template',
  'metaDescription',
  ':publicationState',
];
const NOT_FOUND = { error: 'Page not found!', reload: true };
const redirectTo = (disk: Disk, path: string) => ({
  redirect: `page?url=${encodeURIComponent(disk.urlOf(path) ?? '')}`,
});
const parentOf = (path: string) => dirname(path).replace(/\/?$/, '/');
const nextSlug = (oldTitle: string, title: string, slug = '') =>
  slugOf(slug === '' || slug === slugOf(oldTitle) ? title : slug);
const templateOf = (id = '') => ({
  template: basename(id),
  ...(dirname(id) !== '.' && { theme: dirname(id) }),
});

/** With Automad's fault: a draft that was never published gains an empty published version. */
function relocate(disk: Disk, page: any, parent: string, name: string) {
  const path = disk.move(page.path, parent, name);
  if (path === page.path) return path;
  if (parent === parentOf(page.path)) {
    disk.reorder(parent, (names) =>
      names.map((other) => (other === basename(page.path) ? basename(path) : other)),
    );
  } else {
    disk.append(path);
    disk.remove(page.path);
  }
  // Automad sees links in text only, and not one that a bracket closes.
  const link = new RegExp(`(?<=["(\\s])${page.url}(?=["/,?#\\s]|$)`, 'g');
  const newUrl = disk.urlOf(path)!;
  const rewrite = (state: any) =>
    JSON.parse(
      JSON.stringify(state, (key, value) => (key.startsWith('text') ? value.replace(link, newUrl) : value)),
    );
  const follow = (state: any) =>
    isEmpty(state) ? [] : { ...rewrite({ ...state, url: undefined }), url: state.url };
  for (const file of [disk.shared('data'), ...disk.tree.all().map((node) => disk.data(node.path))]) {
    if (JSON.stringify(follow(file.current)) === JSON.stringify({ ...file.current, url: file.current.url }))
      continue;
    file.put({ draft: follow(file.raw.draft), published: follow(file.raw.published) });
  }
  return path;
}

function searchable(fields: any): [string, string][] {
  const strings = (value: any): string[] =>
    typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(strings);
  return Object.entries(fields)
    .filter(([name]) => !/^(:|tags$|url$|date|checkbox)/.test(name))
    .map(([name, value]) => [name, strings(value).join(' ')]);
}

const publicationState = (file: DataFile) => ({
  data: { isPublished: isEmpty(file.raw.draft), lastPublished: file.raw.published?.[':lastPublished'] ?? '' },
});

function siteWideRoutes(controller: string, name: 'data' | 'components'): Routes {
  return {
    [`${controller}/publish`]: (_body, disk) => (disk.shared(name).publish(), { success: 'Published' }),
    [`${controller}/discard-draft`]: (_body, disk) => (disk.shared(name).saveDraft({}), { reload: true }),
    [`${controller}/get-publication-state`]: (_body, disk) => publicationState(disk.shared(name)),
  };
}

export const pageRoutes: Routes = {
  'app/update-state': (_body, disk) => {
    const shared = disk.shared('data').current;
    const themes = findThemes(join(disk.root, 'packages')).map(({ key, templates }) => [
      key,
      { templates: templates.map((name) => `/srv/packages/${key}/${name}.php`) },
    ]);
    return {
      data: {
        contentFields: ['+main', '+footer', 'textTeaser'],
        sitename: shared.sitename,
        mainTheme: shared.theme,
        themes: Object.fromEntries(themes),
        sharedPublicationState: shared[':publicationState'],
        componentsPublicationState: disk.shared('components').current?.[':publicationState'],
      },
    };
  },
  'public/pagelist': ({ fields, match }, disk, signedIn) => {
    const only = match && /\\Q(.*)\\E/.exec(JSON.parse(match)[':origUrl'])?.[1];
    const view = (file: DataFile) => (signedIn ? file.current : file.raw.published);
    const shared = view(disk.shared('data'));
    const rows = disk.tree
      .all()
      .filter((node) => (signedIn || node.live) && (!only || node.url === only))
      .map((node) => {
        const page = { ...shared, url: node.url, ':path': node.path, ...view(disk.data(node.path)) };
        const text = (value: any) =>
          value?.blocks
            ?.map((block: any) => `<p>${block.data.text ?? block.data.primaryLink}</p>`)
            .join('') ?? (value === true ? '1' : value || '');
        return [
          node.url,
          Object.fromEntries(fields.split(',').map((name: string) => [name, text(page[name])])),
        ];
      });
    return { data: Object.fromEntries(rows) };
  },
  'page/data': ({ url, data, theme_template }, disk) => {
    const page = disk.page(url);
    if (!page) return { code: 404 };
    const file = disk.data(page.path);
    if (isEmpty(data)) {
      const shared = disk.shared('data').current;
      const template = join(
        disk.root,
        'packages',
        file.current.theme ?? shared.theme ?? '',
        `${file.current.template}.php`,
      );
      const source = existsSync(template) ? readFileSync(template, 'utf8') : '';
      const names = [
        ...RESERVED,
        ...[...source.matchAll(/@\{ ([+\w]+)/g)]
          .map((found) => found[1]!)
          .filter((name) => name !== 'sitename'),
      ];
      const unused = Object.entries(file.current).filter(([name]) => !names.includes(name));
      return {
        data: {
          url,
          fields: Object.fromEntries(names.map((name) => [name, file.current[name] ?? ''])),
          unused: Object.fromEntries(unused),
          shared,
        },
      };
    }
    if (!data.title) return { error: 'Title missing!' };
    const slug = url === '/' ? data.slug : nextSlug(file.current.title, data.title, data.slug);
    file.saveDraft({ ...data, ...templateOf(theme_template), private: Boolean(data.private), slug });
    return {};
  },
  'page/add': ({ targetPage, title, theme_template, private: isPrivate }, disk) => {
    const parent = disk.page(targetPage);
    if (!parent) return { error: 'Please select a page as destination!' };
    const path = disk.freePath(parent.path, slugOf(title));
    disk.data(path).saveDraft({
      title,
      private: Boolean(isPrivate),
      slug: basename(path),
      date: new Date().toISOString(),
      ...templateOf(theme_template),
    });
    disk.append(path);
    return redirectTo(disk, path);
  },
  'page/publish': ({ url }, disk) => {
    const page = disk.page(url);
    if (!page) return NOT_FOUND;
    const { title, slug } = disk.data(page.path).current;
    disk.data(page.path).publish();
    if (url === '/') return { success: 'Published' };
    const path = relocate(disk, page, parentOf(page.path), nextSlug(title, title, slug));
    disk.data(path).publish({ slug: basename(path) });
    return { success: 'Published', ...redirectTo(disk, path) };
  },
  'page/get-publication-state': ({ url }, disk) =>
    disk.page(url) ? publicationState(disk.data(disk.page(url)!.path)) : {},
  'page/discard-draft': ({ url }, disk) =>
    disk.page(url) ? (disk.data(disk.page(url)!.path).saveDraft({}), { reload: true }) : {},
  'page/move': ({ url, targetPage }, disk) => {
    const [page, target] = [disk.page(url), disk.page(targetPage)];
    return page && target
      ? { data: { url: disk.urlOf(relocate(disk, page, target.path, basename(page.path))) } }
      : NOT_FOUND;
  },
  'page/update-index': ({ parentPath, layout }, disk) => (
    disk.reorder(parentPath, () => JSON.parse(layout)),
    { data: { index: JSON.parse(layout) } }
  ),
  'page/duplicate': ({ url }, disk) => {
    const from = disk.page(url)!.path;
    const path = disk.freePath(parentOf(from), `${basename(from)}-copy`);
    mkdirSync(disk.tree.folderOf(path));
    for (const entry of readdirSync(disk.tree.folderOf(from), { withFileTypes: true })) {
      if (entry.isFile())
        copyFileSync(join(disk.tree.folderOf(from), entry.name), join(disk.tree.folderOf(path), entry.name));
    }
    const { current } = disk.data(path);
    disk
      .data(path)
      .saveDraft({ ...current, title: `${current.title} Copy`, slug: slugOf(`${current.title} Copy`) });
    disk.append(path);
    return redirectTo(disk, path);
  },
  'page/delete': ({ url }, disk) => {
    const page = disk.page(url);
    if (!page) return NOT_FOUND;
    disk.remove(page.path);
    disk.move(page.path, '/.trash/', basename(page.path));
    return { success: 'Deleted' };
  },
  'page-trash/list': (_body, disk) => ({
    data: disk.tree
      .childNames('/.trash/')
      .map((name) => ({ path: `/.trash/${name}`, title: disk.data(`/.trash/${name}`).current.title })),
  }),
  'page-trash/restore': ({ path }, disk) => redirectTo(disk, disk.move(path, '/', basename(path))),
  'search/search-replace': ({ searchValue }, disk) => {
    const pattern = new RegExp(searchValue, 'gi');
    const results = disk.tree.all().map(({ url, path, document }) => ({
      url,
      path,
      fieldResultsArray: searchable(document.fields).flatMap(([field, text]) => {
        const matches = text.match(pattern);
        return matches ? { field, matches, context: text.replace(pattern, '<mark>$&</mark>') } : [];
      }),
    }));
    return { data: results.filter((result) => result.fieldResultsArray.length > 0) };
  },
  'shared/data': ({ data }, disk) =>
    isEmpty(data)
      ? { data: { fields: disk.shared('data').current, unused: [] } }
      : (disk.shared('data').saveDraft(data), {}),
  'component/data': ({ components }, disk) =>
    components
      ? (disk.shared('components').saveDraft({ components }), {})
      : { data: disk.shared('components').current ?? [] },
  ...siteWideRoutes('shared', 'data'),
  ...siteWideRoutes('component', 'components'),
  'cache/clear': () => ({ success: 'Cleared' }),
};
