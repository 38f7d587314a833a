import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { blockHtml, markdown } from './block-html.js';
import { asText, type DataFile, isEmpty, now } from './data-file.js';
import type { Disk } from './disk.js';
import { keepSaves, savesIn } from './history.js';
import { updateLinks } from './link-updates.js';
import { capitalised, foldersIn, type Page } from './page-tree.js';
import { quoted, search, searchIndex } from './search-index.js';
import { folderSlug, nextSlug, urlSlug } from './slug.js';
import { themesOf } from './themes.js';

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
const templateOf = (id = '') => ({
  template: basename(id),
  ...(dirname(id) !== '.' && { theme: dirname(id) }),
});

function relocate(disk: Disk, page: Page, parent: string, name: string) {
  const path = disk.move(page.path, parent, name);
  if (path === page.path) return path;
  if (parent === parentOf(page.path)) {
    disk.tree.changeOrder(parent, (names) =>
      names.map((other) => (other === basename(page.path) ? basename(path) : other)),
    );
  } else {
    disk.append(path);
    disk.remove(page.path);
  }
  updateLinks(disk, page, path);
  return path;
}

function rendered(name: string, value: any, components: any[]) {
  if (name.startsWith('+')) return blockHtml(value?.blocks, components);
  return name.startsWith('text') ? markdown(asText(value)) : asText(value);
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
    return {
      data: {
        contentFields: ['+main', '+footer', 'textTeaser'],
        sitename: shared.sitename,
        mainTheme: shared.theme,
        themes: themesOf(disk.root),
        sharedPublicationState: shared[':publicationState'],
        componentsPublicationState: disk.shared('components').current?.[':publicationState'],
      },
    };
  },
  'public/pagelist': ({ fields, match }, disk, signedIn) => {
    const only = match && /\\Q(.*)\\E/.exec(JSON.parse(match)[':origUrl'])?.[1];
    const view = (file: DataFile) => (signedIn ? file.current : file.published);
    const shared = view(disk.shared('data'));
    const components = view(disk.shared('components'))?.components;
    const rows = disk.tree
      .all(signedIn ? 'editor' : 'visitor')
      .filter(({ url }) => !only || url === only)
      .map((page) => {
        const values = { ...shared, ...page.fields };
        const row = fields.split(',').map((name: string) => [name, rendered(name, values[name], components)]);
        return [page.url, Object.fromEntries(row)];
      });
    return { data: Object.fromEntries(rows) };
  },
  'page/data': ({ url, data, theme_template }, disk) => {
    const page = disk.page(url);
    if (!page) return { code: 404 };
    const file = disk.data(page.path);
    const { current } = file;
    if (isEmpty(data)) {
      const shared = disk.shared('data').current;
      const template = join(
        disk.root,
        'packages',
        current.theme ?? shared.theme ?? '',
        `${current.template}.php`,
      );
      const source = existsSync(template) ? readFileSync(template, 'utf8') : '';
      const names = [
        ...RESERVED,
        ...[...source.matchAll(/@\{ ([+\w]+)/g)]
          .map((found) => found[1]!)
          .filter((name) => name !== 'sitename'),
      ];
      const unused = Object.entries(current).filter(([name]) => !names.includes(name));
      return {
        data: {
          url,
          fields: Object.fromEntries(names.map((name) => [name, current[name] ?? ''])),
          unused: Object.fromEntries(unused),
          shared,
        },
      };
    }
    if (!data.title) return { error: 'Title missing!' };
    file.saveDraft({
      ...data,
      ...templateOf(theme_template),
      private: Boolean(data.private),
      ':created': current[':created'] ?? now(),
      ':lastModified': now(),
      slug: page.fields.url === '/' ? (data.slug ?? '') : nextSlug(page.fields.title, data.title, data.slug),
    });
    return {};
  },
  'page/add': ({ targetPage, title, theme_template, private: isPrivate }, disk) => {
    const parent = disk.page(targetPage);
    if (!parent) return { error: 'Please select a page as destination!' };
    const wanted = parent.path + folderSlug(title);
    const suffix = disk.freeSuffix(wanted);
    const [path, date] = [`${wanted}${suffix}/`, now()];
    disk.data(path).saveDraft({
      title: title + capitalised(suffix),
      private: Boolean(isPrivate),
      slug: basename(path),
      date,
      ':created': date,
      ':lastModified': date,
      ...templateOf(theme_template),
    });
    disk.append(path);
    return redirectTo(disk, path);
  },
  'page/publish': ({ url }, disk) => {
    const page = disk.page(url);
    if (!page) return NOT_FOUND;
    const { title, slug } = page.fields;
    disk.data(page.path).publish();
    if (url === '/') return { success: 'Published' };
    const path = relocate(disk, page, parentOf(page.path), nextSlug(title, title, slug));
    if (path === page.path && slug === basename(path)) return { success: 'Published' };
    const file = disk.data(path);
    file.save({ published: { ...file.published, slug: basename(path) } });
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
    disk.tree.changeOrder(parentPath, () => JSON.parse(layout)),
    { data: { index: JSON.parse(layout) } }
  ),
  'page/duplicate': ({ url }, disk) => {
    const from = disk.page(url)!.path;
    const suffix = `-copy${disk.freeSuffix(`${from.slice(0, -1)}-copy`)}`;
    const path = `${from.slice(0, -1)}${suffix}/`;
    mkdirSync(disk.tree.folderOf(path));
    for (const entry of readdirSync(disk.tree.folderOf(from), { withFileTypes: true })) {
      if (entry.isFile())
        copyFileSync(join(disk.tree.folderOf(from), entry.name), join(disk.tree.folderOf(path), entry.name));
    }
    const { current } = disk.data(path);
    const title = current.title + capitalised(suffix);
    disk.data(path).saveDraft({ ...current, title, slug: urlSlug(title) });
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
  'history/log': ({ url }, disk) => {
    const page = disk.page(url);
    return page
      ? { data: savesIn(disk.tree.folderOf(page.path)).map(({ hash, time }) => ({ hash, time })) }
      : {};
  },
  'history/restore': ({ url, revision }, disk) => {
    const page = disk.page(url)!;
    const folder = disk.tree.folderOf(page.path);
    const saves = savesIn(folder);
    const { data, time } = saves.find(({ hash }) => hash === revision)!;
    if (disk.beta >= 70 || url === '/') {
      disk.data(page.path).saveDraft(data);
      keepSaves(folder, [...saves, { data, time: now() }]);
      return { reload: true };
    }
    const title = `${page.fields.title} (${time.replace('+00:00', '').replace('T', ', ')})`;
    const path = `${parentOf(page.path)}${folderSlug(title)}/`;
    disk.data(path).saveDraft({ ...data, title });
    disk.append(path);
    return parentOf(page.path) === '/' ? { reload: true } : redirectTo(disk, path);
  },
  'page-trash/list': (_body, disk) => {
    const trash = disk.tree.folderOf('/.trash');
    const paths = existsSync(trash) ? foldersIn(trash).map((name) => `/.trash/${name}`) : [];
    const pages = paths.flatMap((path) => disk.tree.load({ url: path, path }, 'editor') ?? []);
    const shared = disk.shared('data').current;
    return {
      data: pages.map(({ path, fields }) => ({
        title: fields.title,
        lastModified: fields[':lastModified'] ?? shared[':lastModified'] ?? '',
        path,
      })),
    };
  },
  'page-trash/restore': ({ path }, disk) => redirectTo(disk, disk.move(path, '/', basename(path))),
  'page-trash/permanently-delete': ({ path }, disk) => {
    if (!path || !existsSync(disk.tree.folderOf(path))) return {};
    rmSync(disk.tree.folderOf(path), { recursive: true });
    return { redirect: 'trash' };
  },
  'search/search-replace': ({ searchValue, isRegex, isCaseSensitive }, disk) => ({
    data: search(searchIndex(disk), isRegex ? searchValue : quoted(searchValue), isCaseSensitive),
  }),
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
