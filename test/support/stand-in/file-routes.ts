import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { imageSize } from 'image-size';
import { ACCOUNT, systemOf } from './config-routes.js';
import type { Disk } from './disk.js';
import { pageRoutes, type Routes } from './page-routes.js';

const TYPES = 'zip mp3 gif ico jpg jpeg png svg webp mp4 css js json md pdf'.split(' ');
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
        mtime: statSync(file)
          .mtime.toUTCString()
          .replace(/^.*, 0?(\d+) (\w+) (.*):\d\d GMT/, '$2 $1, $3'),
        caption,
        width,
        height,
      };
    });
}

/** Media, and the app's state. An entry here replaces a page route of the same name. */
export const fileRoutes: Routes = {
  'app/update-state': (body, disk, signedIn) => {
    const { data }: any = pageRoutes['app/update-state']!(body, disk, signedIn);
    return { data: { ...data, allowedFileTypes: TYPES, system: systemOf(disk), user: ACCOUNT } };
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
};
