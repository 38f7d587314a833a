import { chmodSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Call } from '../../../common/call.js';
import { ToolError } from '../../../common/errors.js';
import {
  type Document,
  type DocumentRef,
  type Fields,
  hidesPublished,
  isPage,
  type PageUrl,
  textOf,
} from '../../model/document.js';
import { kindOfField } from '../../model/field-kinds.js';
import { mediaFolder, SHARED_FOLDER } from '../../model/media-files.js';
import { isWithin } from '../../model/moves.js';
import type { PageSummary } from '../../model/page-summary.js';
import { isBelow, lastSegment, parentUrl } from '../../model/page-urls.js';
import { SETTINGS } from '../config.js';
import { EMPTY_CONFIG_FILE, withConfigValues } from '../folder/config-file.js';
import { dataFileFor } from '../folder/data-file.js';
import { readConfig } from '../folder/installation.js';
import { canRender } from '../folder/rendering.js';
import type { Renderer, Version, View } from '../rendering.js';
import { copiesOf, linked, type Mirror, type MirrorEntries, type Mirrors, written } from './mirror.js';
import { MirroredFiles } from './mirrored-files.js';
import type { Overlay } from './overlay.js';
import type { OverlayThemes } from './themes.js';
import type { OverlayPage } from './tree.js';

const OWN_AREAS = ['pages', 'shared', 'packages', 'config'];
const NO_AUTOMAD =
  'A stage is not on the site, so only an Automad on this machine can draw it. Start Sitewright on a folder that holds one, or set AUTOMAD_THEMES_PATH to the packages folder of a local install. It needs PHP on the PATH.';

function themeEntries(themesFolder: string, { files, added, gone }: OverlayThemes): MirrorEntries {
  const replaced = [...gone, ...added.keys()].map((key) => `packages/${key}`);
  const entries = new Map(
    copiesOf(themesFolder, 'packages').filter(([path]) => !replaced.some((top) => isBelow(path, top))),
  );
  for (const [key, { trashed }] of added)
    for (const [path, entry] of trashed ? copiesOf(trashed.folder, `packages/${key}`) : [])
      entries.set(path, entry);
  for (const [path, file] of files) {
    const write = (target: string): void => {
      writeFileSync(target, file.read());
      if (file.mode) chmodSync(target, file.mode);
    };
    if (file.after) entries.set(`packages/${path}`, { signature: file.after, write });
    else entries.delete(`packages/${path}`);
  }
  return entries;
}

/** An overlay as files. It borrows a mirror when it is first needed, and `close` gives that back. */
export class MirroredSite implements Renderer {
  private borrowed?: Mirror;

  constructor(
    private readonly mirrors: Mirrors,
    private readonly overlay: Overlay,
    private readonly site: { themesFolder(): string; rendering(): Renderer },
  ) {}

  get canRender(): boolean {
    return this.mirrors.install !== undefined && canRender(this.mirrors.install);
  }

  private get mirror(): Mirror {
    return (this.borrowed ??= this.mirrors.take());
  }

  /** The themes folder, with the overlay's changes. */
  themesFolder(changes: OverlayThemes = this.overlay.themes): string {
    this.mirror.sync('packages', themeEntries(this.site.themesFolder(), changes));
    const folder = join(this.mirror.root, 'packages');
    mkdirSync(folder, { recursive: true });
    return folder;
  }

  base(): Promise<string> {
    return this.site.rendering().base();
  }

  async open(version: Version, call: Call): Promise<View> {
    const { install } = this.mirrors;
    if (!install || !this.canRender) throw new ToolError('UNSUPPORTED', NO_AUTOMAD);
    const own = readdirSync(install).filter((name) => !name.startsWith('.') && !OWN_AREAS.includes(name));
    this.mirror.sync('install', new Map(own.map((name) => [name, linked(join(install, name))])));
    this.mirror.sync('config', new Map([['config/config.php', written(await this.configFile(install))]]));
    this.themesFolder();
    const pages = await this.overlay.listPages();
    this.mirror.sync('documents', await this.documents(pages, call));
    const files = new MirroredFiles(this.mirrors, this.mirror, this.overlay, call);
    await files.add(pages);
    const open = (): Promise<View> => this.mirror.open(version, call);
    if (this.mirrors.isSite) return open();
    return files.fetchingView(open, await this.site.rendering().open('published', call));
  }

  async serves(path: string, call: Call): Promise<boolean> {
    if (path.startsWith('/packages/') && this.overlay.themes.isChanged) {
      this.themesFolder();
      return this.mirror.renderer.serves(path);
    }
    const hasLeft = ({ siteUrl, url }: OverlayPage): boolean =>
      siteUrl !== undefined && url !== siteUrl && isWithin(path as PageUrl, siteUrl);
    if ([...this.overlay.tree.touched].some(hasLeft)) return false;
    const folder = path.slice(0, path.lastIndexOf('/') + 1);
    const page = (await this.overlay.listPages()).find((row) => mediaFolder(row) === folder);
    if (!page && folder !== SHARED_FOLDER)
      return !path.startsWith('/pages/') && this.site.rendering().serves(path, call);
    const owner = page && this.overlay.tree.at(page.url);
    const { bytes } = this.overlay.media.changes.get(owner)?.get(lastSegment(path)) ?? {};
    if (bytes !== undefined) return bytes !== null;
    const row = owner && (await this.overlay.tree.rowOf(owner));
    if (owner && !owner.siteUrl) return (await this.overlay.media.names(page)).includes(lastSegment(path));
    return this.site.rendering().serves(mediaFolder(row) + lastSegment(path), call);
  }

  close(): void {
    if (this.borrowed) this.mirrors.giveBack(this.borrowed);
    this.borrowed = undefined;
  }

  /** The install's settings under the site's, without any for mail. */
  private async configFile(install: string): Promise<string> {
    const { settings } = await this.overlay.config.read();
    const ofSite = Object.entries(settings).map(([name, value]) => [
      SETTINGS[name]!.key,
      Array.isArray(value) ? value.join(', ') : value,
    ]);
    // Links that name the site's own host must stay the site's own.
    const host = ['AM_SERVER', new URL(await this.base()).origin];
    const values = [...Object.entries(readConfig(install)), ...ofSite, host].filter(
      ([key]) => !/^AM_(MAIL|AI|DEBUG)_|KEY|SECRET|SALT/.test(String(key)),
    );
    return withConfigValues('config.php', EMPTY_CONFIG_FILE, Object.fromEntries(values), undefined);
  }

  private async documents(pages: PageSummary[], call: Call): Promise<MirrorEntries> {
    const { overlay } = this;
    const entries: MirrorEntries = new Map();
    const put = async (file: string, ref: DocumentRef, document: Document | undefined): Promise<void> => {
      if (!document) return;
      const published = hidesPublished(document) ? await this.asRendered(ref, document) : document.published;
      entries.set(
        file,
        written(JSON.stringify(dataFileFor({}, { ...document, published }, undefined, true))),
      );
    };
    const documents = new Map((await overlay.readPages(undefined, call)).map((page) => [page.url, page]));
    const orders = new Map(pages.map(({ url }) => [url, [] as string[]]));
    for (const { url, path } of pages) if (url !== '/') orders.get(parentUrl(url))?.push(lastSegment(path));
    for (const { url, path } of pages) {
      await put(`pages${path}data`, url, documents.get(url));
      if (orders.get(url)?.length) entries.set(`pages${path}index`, written(JSON.stringify(orders.get(url))));
    }
    await put('shared/data', 'shared', await overlay.read('shared'));
    await put('shared/components', 'components', await overlay.read('components'));
    return entries;
  }

  /** A published version that a draft hides, as far as visitors see it. The draft must not stand in for it. */
  private async asRendered(ref: DocumentRef, { fields }: Document): Promise<Fields> {
    const { overlay } = this;
    const rendered = (await overlay.renderedVersions(ref, fields))?.published;
    const look = isPage(ref)
      ? (await overlay.publishedLooks()).get(ref)
      : { theme: (await overlay.facts()).publishedTheme };
    const shown = Object.entries(rendered ?? {}).map(([name, value]): [string, unknown] => [
      name,
      kindOfField(name) === 'blocks'
        ? { blocks: [{ id: 'rendered', type: 'raw', data: { code: textOf(value) }, tunes: [] }] }
        : value,
    ]);
    if (ref === 'components') return { components: [] };
    // Shared values show through on a page, and must not become its own: the stage may change them.
    const shared = isPage(ref) ? (await overlay.onSite('shared'))!.fields : {};
    const own = [...shown, ...Object.entries(look ?? {})].filter(
      ([name]) => name in fields || !(name in shared),
    );
    return { ...Object.fromEntries(own), ...(isPage(ref) && !rendered && { private: true }) };
  }
}
