import * as z from 'zod';
import type { ActionGroup } from '../../actions/declare.js';
import { KnowledgeBase, type KnowledgePage } from '../../knowledge/knowledge-base.js';
import type { AutomadSite } from '../steps/site.js';
import { readAction } from './declare.js';

const SNIPPET_LENGTH = 240;

export const automadDocs = new KnowledgeBase('automad');

export interface DocsList {
  pages: Omit<KnowledgePage, 'body'>[];
}

interface DocsSearchReply {
  query: string;
  results: { slug: string; title: string; score: number; snippet: string }[];
  note?: string;
}

export async function listDocs(): Promise<DocsList> {
  const pages = await automadDocs.pages();
  return { pages: pages.map(({ slug, title, tags, reference }) => ({ slug, title, tags, reference })) };
}

async function searchDocs({ query, limit = 5 }: { query: string; limit?: number }): Promise<DocsSearchReply> {
  const hits = await automadDocs.search(query, { limit, excerptLength: SNIPPET_LENGTH });
  return {
    query,
    results: hits.map(({ page: { slug, title }, score, excerpt }) => ({
      slug,
      title,
      score,
      snippet: excerpt,
    })),
    note: hits.length === 0 ? 'Nothing matches. Try other English words, or list the pages.' : undefined,
  };
}

export const docsTool: ActionGroup<AutomadSite> = {
  name: 'automad_docs',
  description: 'Offline Automad v2 manual: templates, themes, blocks.',
  actions: [
    readAction({ name: 'list', description: 'Lists the pages of the manual.', input: {}, run: listDocs }),
    readAction({
      name: 'search',
      description: 'Use it when unsure how Sitewright, block markers, templates or Automad work.',
      input: {
        query: z.string().describe('Question or keywords'),
        limit: z.number().int().min(1).max(20).optional().describe('Default 5'),
      },
      run: searchDocs,
    }),
    readAction({
      name: 'get',
      description: 'Reads a page of the manual.',
      input: { slug: z.string().describe('Such as sitewright, markers or template-syntax') },
      run: ({ slug }) => automadDocs.page(slug),
    }),
  ],
};
