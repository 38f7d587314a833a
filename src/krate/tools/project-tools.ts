import * as z from 'zod';
import { waitAction } from '../../actions/wait.js';
import { listChanges } from '../../changes/history.js';
import type { TaskPlan } from '../../changes/plan.js';
import { planUndo } from '../../changes/undo.js';
import { ToolError } from '../../common/errors.js';
import { pageOf, REPLY_CHARACTERS } from '../../common/paging.js';
import type { CompilerRun } from '../project/compiler.js';
import { type Diagnostic, untoldLines } from '../project/diagnostics.js';
import { readAction, taskAction, writeAction } from './declare.js';
import { windowArguments } from './replies.js';

const DOCS = { hits: 8, mostHits: 50, excerpt: 240, shortestExcerpt: 80, longestExcerpt: 4000 };

export interface DocsHit {
  title: string;
  slug: string;
  path: string;
  resource: string;
  excerpt: string;
  content?: string;
  tags: string[];
}

export const searchDocsTool = readAction({
  name: 'search_docs',
  description:
    "Look up how Krate works in its manual, offline. For the project's own text, use search_project.",
  input: {
    query: z.string().describe('Words or a question'),
    limit: z.number().int().optional().describe(`Most hits. Default ${DOCS.hits}`),
    maxChars: z.number().int().optional().describe(`Length of an excerpt. Default ${DOCS.excerpt}`),
    full: z.boolean().optional().describe("Add each page's whole text"),
  },
  async run({ query, limit = 0, maxChars, full }, project): Promise<DocsHit[]> {
    const hits = await project.docs.search(query, {
      limit: limit > 0 ? Math.min(limit, DOCS.mostHits) : DOCS.hits,
      excerptLength: Math.min(Math.max(maxChars || DOCS.excerpt, DOCS.shortestExcerpt), DOCS.longestExcerpt),
    });
    return hits.map(({ page: { title, slug, tags }, excerpt, text }) => ({
      title,
      slug,
      path: `/docs/${slug}/`,
      resource: `krate://docs/${slug}`,
      excerpt,
      content: full ? text : undefined,
      tags,
    }));
  },
});

interface RunReport {
  diagnostics?: Diagnostic[];
  moreDiagnostics?: number;
  output: string;
}

export interface BuildReply extends RunReport {
  ok: true;
  routes?: number;
  durationMs: number;
}

/** As many of a run's diagnostics as fit a reply. */
function report({ ok, diagnostics, output }: CompilerRun): RunReport {
  const clipped = diagnostics.map((diagnostic) => ({
    ...diagnostic,
    message: diagnostic.message.slice(0, REPLY_CHARACTERS / 20),
  }));
  const { items, total, next } = pageOf(clipped);
  return {
    diagnostics: total > 0 ? items : undefined,
    moreDiagnostics: next && total - next,
    output: ok || total === 0 ? output : untoldLines(output, items),
  };
}

function buildFailure(run: CompilerRun): ToolError {
  const [first] = run.diagnostics.filter(({ severity }) => severity === 'error');
  const place = [first?.file, first?.line, first?.column].filter(Boolean).join(':');
  const cause = first ? `${place && `${place}: `}${first.message.slice(0, 500)}` : 'see the output.';
  return new ToolError(
    'VALIDATION',
    `build failed: ${cause}${first?.hint ? `\n${first.hint}` : ''}`,
    report(run),
  );
}

export const buildTool = taskAction({
  name: 'build',
  description:
    "Build the site with the project's Krate compiler, to see whether it compiles. Errors have file and line.",
  effect: 'build',
  input: {},
  plan: async (_args, project): Promise<TaskPlan<BuildReply>> => ({
    summary: 'Build the site',
    target: '.',
    diff: '',
    async task(call): Promise<BuildReply> {
      const run = await project.build(call);
      if (!run.ok) throw buildFailure(run);
      const routes = (await project.manifest())?.pages.length;
      return { ok: true, routes, durationMs: run.durationMs, ...report(run) };
    },
  }),
});

export const listChangesTool = readAction({
  name: 'list_changes',
  description: 'List the changes made through this server, newest first.',
  input: windowArguments('changes'),
  journalOnly: true,
  run: ({ offset, limit }, project, { caller }) => listChanges(project.writes.journal, caller, offset, limit),
});

export const waitTool = waitAction(z.string().describe('From the "running" reply'));

export const undoTool = writeAction({
  name: 'undo',
  description: 'Take back a change, unless its files have changed since.',
  effect: 'destructive',
  // The way back must stay open, also to a state that was broken.
  gates: 'warn-only',
  input: { change_id: z.string().optional().describe('Default: the latest') },
  takesBack: true,
  plan: ({ change_id: id }, project, planning) => planUndo(project.writes, id, planning),
});
