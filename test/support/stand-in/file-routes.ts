import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { imageSize } from 'image-size';
import { readConfig, writeConfig } from './config-files.js';
import type { Disk } from './disk.js';
import { pageRoutes, type Routes } from './page-routes.js';

const TYPES = 'zip mp3 gif ico jpg jpeg png svg webp mp4 css js json md pdf'.split(' ');
const DEFAULTS = {
  AM_CACHE_ENABLED: true,
  AM_CACHE_MONITOR_DELAY: 120,
  AM_CACHE_LIFETIME: 43200,
  AM_DEBUG_ENABLED: false,
  AM_DEBUG_BROWSER: false,
  AM_FEED_ENABLED: true,
  AM_FEED_FIELDS: '+hero, +main',
  AM_I18N_ENABLED: false,
  AM_FILE_UI_TRANSLATION: '',
  AM_AI_ASSISTANCE_ENABLED: true,
  AM_AI_ASSISTANCE_INSTRUCTIONS: '',
};
const uploads = new Map<string, Buffer[]>();

const isAllowed = (name: string) =>
  name.includes('.') && TYPES.includes(name.split('.').at(-1)!.toLowerCase());
const isPhoto = (name: string) => /\.(jpe?g|png|gif|webp)$/.test(name);
const cleaned = (name: string) => name.toLowerCase().replace(/[^a-z0-9.]+/g, '-');

/** Automad goes to the next unit only above 1024. */
function sizeText(size: number, [unit, ...larger] = ['B', 'KB', 'MB', 'GB']): string {
  return size > 1024 ? sizeText(size / 1024, larger) : `${Number(size.toFixed(2))} ${unit}`;
}

/** As in Automad, an unknown page means the shared folder. */
function folderOf(disk: Disk, url: string) {
  const page = disk.page(url);
  return page ? `/pages${page.path}` : '/shared/';
}

function listFiles(disk: Disk, folder: string) {
  return readdirSync(join(disk.root, folder))
    .filter(isAllowed)
    .map((basename) => {
      const file = join(disk.root, folder, basename);
      const { width, height }: any = isPhoto(basename) ? imageSize(readFileSync(file)) : {};
      const caption = existsSync(`${file}.caption`) ? readFileSync(`${file}.caption`, 'utf8') : '';
      return {
        basename,
        url: folder + basename,
        path: file,
        size: sizeText(statSync(file).size),
        caption,
        width,
        height,
      };
    });
}

/** Each group is replaced whole. */
const configGroups: Record<string, (body: any) => object> = {
  cache: (body) => ({
    AM_CACHE_ENABLED: Boolean(body.cacheEnabled),
    AM_CACHE_MONITOR_DELAY: Number(body.cacheMonitorDelay ?? 0),
    AM_CACHE_LIFETIME: Number(body.cacheLifetime ?? 0),
  }),
  debug: (body) => ({
    AM_DEBUG_ENABLED: Boolean(body.debugEnabled),
    AM_DEBUG_BROWSER: Boolean(body.debugBrowser),
  }),
  feed: (body) => ({
    AM_FEED_ENABLED: Boolean(body.feedEnabled),
    AM_FEED_FIELDS: JSON.parse(body.feedFields ?? '[]').join(', '),
  }),
  i18n: (body) => ({ AM_I18N_ENABLED: Boolean(body.i18nEnabled) }),
  translation: (body) => ({ AM_FILE_UI_TRANSLATION: body.translation ?? '' }),
  aiEnabled: (body) => ({ AM_AI_ASSISTANCE_ENABLED: Boolean(body.aiAssitanceEnabled) }),
  aiInstructions: (body) => ({ AM_AI_ASSISTANCE_INSTRUCTIONS: body.aiAssitanceInstructions ?? '' }),
  sessionCookieSalt: () => ({ AM_SESSION_COOKIE_SALT: String(Math.random()) }),
};

function systemOf(disk: Disk) {
  const config: any = { ...DEFAULTS, ...readConfig(disk.root) };
  return {
    ai: { enabled: config.AM_AI_ASSISTANCE_ENABLED, instructions: config.AM_AI_ASSISTANCE_INSTRUCTIONS },
    cache: {
      enabled: config.AM_CACHE_ENABLED,
      lifetime: config.AM_CACHE_LIFETIME,
      monitorDelay: config.AM_CACHE_MONITOR_DELAY,
    },
    debug: { enabled: config.AM_DEBUG_ENABLED, browser: config.AM_DEBUG_BROWSER },
    feed: { enabled: config.AM_FEED_ENABLED, fields: config.AM_FEED_FIELDS.split(', ').filter(Boolean) },
    i18n: config.AM_I18N_ENABLED,
    translation: config.AM_FILE_UI_TRANSLATION,
    mail: { smtpUsername: config.AM_MAIL_SMTP_USERNAME },
    users: [{ name: 'editor', email: 'editor@example.com' }],
  };
}

/** Media and settings. An entry here replaces a page route of the same name. */
export const fileRoutes: Routes = {
  'app/update-state': (body, disk, signedIn) => {
    const { data }: any = pageRoutes['app/update-state']!(body, disk, signedIn);
    return { data: { ...data, allowedFileTypes: TYPES, system: systemOf(disk) } };
  },
  'file-collection/list': ({ url, action, selected }, disk) => {
    const folder = folderOf(disk, url);
    for (const name of action === 'delete' ? Object.keys(selected) : []) {
      const file = join(disk.root, folder, name);
      if (!existsSync(file)) return { error: 'Permissions denied' };
      for (const path of [file, `${file}.caption`]) rmSync(path, { force: true });
    }
    return { data: { files: listFiles(disk, folder) } };
  },
  'file-collection/upload': ({ url, file, dzuuid, dzchunkindex, dztotalchunkcount }, disk) => {
    if (!isAllowed(file.name)) return { code: 406, error: 'Unsupported file type' };
    const chunks = [...(dzchunkindex === '0' ? [] : (uploads.get(dzuuid) ?? [])), file.bytes];
    uploads.set(dzuuid, chunks);
    if (Number(dzchunkindex) === dztotalchunkcount - 1) {
      writeFileSync(join(disk.root, folderOf(disk, url), cleaned(file.name)), Buffer.concat(chunks));
      uploads.delete(dzuuid);
    }
    return { error: '' };
  },
  'file/edit-info': ({ url, 'old-name': oldName, 'new-name': newName, caption = '' }, disk) => {
    if (cleaned(newName) !== oldName) throw new Error('Automad would rename the file and rewrite links');
    if (isPhoto(oldName)) writeFileSync(join(disk.root, folderOf(disk, url), `${oldName}.caption`), caption);
    return { error: '' };
  },
  'config/update': (body, disk) => {
    writeConfig(disk.root, { ...readConfig(disk.root), ...configGroups[body.type]?.(body) });
    return {};
  },
};
