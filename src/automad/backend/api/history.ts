import { join } from 'node:path';
import { ToolError, UncertainError } from '../../../common/errors.js';
import { type Fields, type PageUrl, sameContent } from '../../model/document.js';
import { parentUrl } from '../../model/page-urls.js';
import { RECENT, type SpareCopy } from '../documents.js';
import {
  type HiddenRevisions,
  newestFirst,
  type Revealing,
  type Revision,
  storedRevisions,
} from '../history.js';
import type { ApiBackend } from './api-backend.js';
import type { ApiDocuments } from './documents.js';

type Remember = (revealing: Revealing) => void;

/**
 * No route gives a revision's content, short of restoring it. From beta.70, and for the home page, that replaces the
 * draft. Otherwise it makes an unpublished copy with the time in its title. The reply does not tell which, so we look.
 */
export class ApiHistory implements HiddenRevisions {
  constructor(
    private readonly backend: ApiBackend,
    private readonly documents: ApiDocuments,
    /** An install on this machine, which may be the site or a copy of it. */
    private readonly localRoot: string | undefined,
  ) {}

  /** An id is a hash of the content, so a local revision with that id is the same one. */
  async list(url: PageUrl): Promise<Revision[]> {
    const path = this.localRoot && (await this.backend.summary(url, RECENT))?.path;
    const local = path ? await storedRevisions(join(this.localRoot!, 'pages', path)).catch(() => []) : [];
    return (await this.log(url)).map((one) => ({
      ...one,
      fields: local.find(({ id }) => id === one.id)?.fields,
    }));
  }

  async read(url: PageUrl, id: string, remember: Remember): Promise<Fields> {
    const { backend, documents } = this;
    const revision = (await this.log(url)).find((one) => one.id === id);
    if (!revision) throw new ToolError('NOT_FOUND', `Automad no longer has that revision of ${url}.`);
    const siblings = (await backend.children(parentUrl(url))).map((page) => page.url);
    const revealing = { ...revision, url, siblings, draft: (await documents.look(url))?.draft };
    remember(revealing);
    await backend.changeTree('history/restore', { url, revision: id });
    const copy = await this.copyMade(revealing);
    const isThere = copy ?? (await this.isLatestSave(revealing));
    const restored = isThere && (await documents.look(copy?.url ?? url));
    if (!restored) throw new UncertainError('Automad did not confirm history/restore.');
    await this.tidy({ ...revealing, copy }, remember);
    return copy ? { ...restored.fields, title: undefined } : restored.fields;
  }

  async tidy(revealing: Revealing, remember: Remember): Promise<void> {
    const { url, draft } = revealing;
    const copy = revealing.copy ?? (await this.copyMade(revealing));
    if (copy) return this.backend.behindDrafts.remove(copy, (next) => remember({ ...revealing, copy: next }));
    const page = await this.documents.look(url);
    if (!page || sameContent(page.draft, draft) || !(await this.isLatestSave(revealing))) return;
    await (draft ? this.documents.save(url, draft) : this.documents.discard(url));
  }

  private async log(url: PageUrl): Promise<Revision[]> {
    const { data } = await this.backend.session.read('history/log', { url });
    const entries = (Array.isArray(data) ? data : []) as { hash: string; time: string }[];
    return newestFirst(entries.map(({ hash, time }) => ({ id: hash, time })));
  }

  /** Restoring in place counts as a save. Any later one is someone else's, and stays. */
  private async isLatestSave({ url, id }: Revealing): Promise<boolean> {
    const log = await this.log(url);
    return log.some((one) => one.id === id && one.time === log[0]!.time);
  }

  private async copyMade({ url, time, siblings }: Revealing): Promise<SpareCopy | undefined> {
    const dated = `(${time.slice(0, 19).replace('T', ', ')}`;
    const page = (await this.backend.children(parentUrl(url))).find(
      (other) => !siblings.includes(other.url) && other.state !== 'published' && other.title.includes(dated),
    );
    return page && { of: url, url: page.url, path: page.path, draft: '' };
  }
}
