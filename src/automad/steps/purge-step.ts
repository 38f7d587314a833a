import { ToolError } from '../../common/errors.js';
import type { TrashedPage } from '../backend/documents.js';
import { revisionOf } from '../model/document.js';
import type { SiteStepKind } from './site-step.js';
import type { AutomadSite } from './site.js';
import { readBack } from './verification.js';

/** Removes one entry of the trash for good. */
export interface PurgeStep {
  kind: 'page-purge';
  trashPath: string;
  /** With the title, these tell the page from a later one at its path. A live site has no revision to give. */
  title: string;
  modified?: string;
  revision?: string;
  /** Set just before the removal. An entry that is missing without it was taken by someone else. */
  begun?: boolean;
}

export function purgeStepFor({ path, title, lastModified, document }: TrashedPage): PurgeStep {
  const revision = document && revisionOf(document);
  return { kind: 'page-purge', trashPath: path, title, modified: lastModified, revision };
}

export function purgeStepKind(site: AutomadSite): SiteStepKind<PurgeStep> {
  async function isInTrash({ trashPath, title, modified, revision }: PurgeStep): Promise<boolean> {
    const entry = (await site.backend.listTrash()).find(({ path }) => path === trashPath);
    const found = entry && purgeStepFor(entry);
    return found?.title === title && found.modified === modified && found.revision === revision;
  }

  return {
    async apply(step, { remember }) {
      if (!(await isInTrash(step)))
        throw new ToolError('CONFLICT', `${step.trashPath} is no longer the page that was confirmed.`);
      const begun = { ...step, begun: true };
      remember(begun);
      await site.backend.purge(step.trashPath);
      // Automad reports success even when it could not remove the folder.
      if (await readBack(isInTrash(step)))
        throw new ToolError(
          'FORBIDDEN',
          `Automad could not remove ${step.trashPath}. Check who owns its folder.`,
        );
      return begun;
    },
    inspect: async (step) => ((await isInTrash(step)) ? 'before' : step.begun ? 'after' : 'changed'),
    invert({ trashPath }) {
      throw new ToolError(
        'UNSUPPORTED',
        `${trashPath} was deleted for good, which cannot be undone. To go past that change, pass an earlier change_id.`,
      );
    },
    subject: (step) => step.trashPath,
    rehearse: async (step) => ({
      step,
      consequences: [
        {
          asks: 'A page leaves the trash with its files and the pages below it.',
          irreversible: 'What is deleted from the trash cannot be brought back.',
        },
      ],
    }),
    diff: ({ trashPath, title }) => [{ event: `delete for good: ${trashPath} (${title})` }],
  };
}
