import { UncertainError } from '../../../common/errors.js';
import { type Document, type Fields, hashWithoutSlug, type PageUrl, textOf } from '../../model/document.js';
import { childUrl, lastSegment, parentUrl, segmentOf } from '../../model/page-urls.js';
import { freeName } from '../../model/slug.js';
import { type BehindDrafts, RECENT, type SpareCopy } from '../documents.js';
import { trashPathFor } from '../trash.js';
import type { ApiBackend } from './api-backend.js';
import { type ApiDocuments, redirectedPage, requireSign } from './documents.js';
import { purgeListed } from './trash-routes.js';

/** Automad gives a copy another title and slug. */
function draftHash(fields: Fields): string {
  return hashWithoutSlug({ ...fields, title: '' });
}

/** Automad copies both versions of a page, and the copy shows the published one once its draft is discarded. */
export class SpareCopies implements BehindDrafts {
  constructor(
    private readonly backend: ApiBackend,
    private readonly documents: ApiDocuments,
  ) {}

  async readPublished(url: PageUrl, remember: (copy: SpareCopy) => void): Promise<Fields | undefined> {
    const { backend } = this;
    const [page, original] = await Promise.all([backend.summary(url), this.documents.look(url)]);
    const taken = await backend.takenNames(parentUrl(url), RECENT);
    const name = lastSegment(page?.path ?? url);
    const draft = draftHash(original?.fields ?? {});
    remember({ of: url, draft, url: childUrl(parentUrl(url), segmentOf(freeName(`${name}-copy`, taken))) });
    const route = 'page/duplicate';
    const at = requireSign(redirectedPage(await backend.changeTree(route, { url })), route);
    const copy = { of: url, draft, url: at, path: requireSign((await backend.summary(at))?.path, route) };
    remember(copy);
    await this.documents.discard(at);
    const revealed = await this.documents.look(at);
    await this.removeSeen(copy, revealed, remember);
    if (revealed?.draft) throw new UncertainError(`Automad did not discard the draft of ${at}.`);
    return revealed && { ...revealed.fields, slug: name };
  }

  async remove(copy: SpareCopy, remember: (copy: SpareCopy) => void): Promise<void> {
    return this.removeSeen(copy, await this.documents.look(copy.url), remember);
  }

  /** `document` is what has just been read at the copy's URL. */
  private async removeSeen(
    copy: SpareCopy,
    document: Document | undefined,
    remember: (copy: SpareCopy) => void,
  ): Promise<void> {
    const { backend } = this;
    if (!document && !copy.trashed) return this.removeFolder(copy);
    let { trashed } = copy;
    if (document && (copy.path || (await this.isUntouchedCopy(copy, document.fields)))) {
      const path = await trashPathFor(backend, lastSegment(copy.path ?? copy.url));
      trashed = { path, title: textOf(document.fields['title']) };
      remember({ ...copy, trashed });
      await backend.trashPage(copy.url);
    }
    const entry = (await backend.listTrash()).find(({ path }) => path === trashed?.path);
    if (entry && entry.title === trashed?.title) await purgeListed(backend.session, entry.path);
  }

  /** Where the reply to the duplication was lost, a page of that name could be someone else's. */
  private async isUntouchedCopy({ of, draft }: SpareCopy, fields: Fields): Promise<boolean> {
    return [draft, draftHash((await this.documents.look(of))?.fields ?? {})].includes(draftHash(fields));
  }

  /** The copy of a page that was never published is no page without its draft, so only its folder can be named. */
  private async removeFolder({ url, path }: SpareCopy): Promise<void> {
    const { backend } = this;
    const pages = await backend.listPages();
    if (!path || pages.some((page) => page.path.startsWith(path))) return;
    await backend.changeTree('page-trash/permanently-delete', { path }, true);
    const siblings = await backend.children(parentUrl(url), RECENT);
    await backend.orderChildren(
      parentUrl(url),
      siblings.map((page) => lastSegment(page.path)),
    );
  }
}
