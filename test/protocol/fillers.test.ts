import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { catalogOf } from '../../src/actions/catalog.js';
import { jsonSchemaOf } from '../../src/actions/json-schema.js';
import { offeredTools } from '../../src/actions/read-tool.js';
import { Router } from '../../src/actions/router.js';
import { automadToolkit } from '../../src/automad/tools/toolkit.js';
import { krateToolkit } from '../../src/krate/toolkit.js';
import { krateProject, snapshot } from '../cli/shell.js';
import type { Agent } from '../support/agent.js';
import { folderTarget, useSite } from '../support/sites.js';
import { agentFor } from './connect.js';
import { sampleOf } from './samples.js';

const EMPTY: Record<string, unknown> = {
  string: '',
  array: [],
  boolean: false,
  integer: 0,
  number: 0,
  object: {},
};

/** The ways in which clients fill an argument that they have no use for. */
const FILLERS: Record<string, (schema: any) => unknown> = {
  'empty values': ({ type }) => EMPTY[type],
  'empty strings': () => '',
  zeros: () => 0,
  false: () => false,
  'empty lists': () => [],
  '"null"': () => 'null',
  '"null" for text': ({ type }) => (type === 'string' ? 'null' : EMPTY[type]),
  'empty values as strings': ({ type }) => (type === 'string' ? '' : JSON.stringify(EMPTY[type])),
};

/** `given`, and a filler for every other argument that the tool lists. */
function filled(schema: any, given: any, filler: (schema: any) => unknown): object {
  const all = Object.entries<any>(schema.properties ?? {}).map(([name, own]) => [
    name,
    own.items?.properties && given?.[name]
      ? given[name].map((item: any) => filled(own.items, item, filler))
      : own.properties
        ? filled(own, given?.[name], filler)
        : (given?.[name] ?? filler(own)),
  ]);
  return { ...given, ...Object.fromEntries(all) };
}

async function fillingClient(agent: Agent, filler: (schema: any) => unknown) {
  const { tools } = await agent.client.listTools();
  return (tool: string, given: object) =>
    agent.call(tool, filled(tools.find(({ name }) => name === tool)!.inputSchema, given, filler));
}

const context = useSite(
  { ...folderTarget, install: undefined },
  { env: { AUTOMAD_WRITE_MODE: 'unrestricted' } },
);
const POST = { url: '/blog/first' };
const SET = { ...POST, tags: ['news'], date: '2027-03-31', hidden: true, private: true };

describe.each(Object.entries(FILLERS).slice(0, process.env.TEST_THOROUGH ? undefined : 1))(
  'a client that fills unused arguments with %s',
  (_name, filler) => {
    it('reads an Automad site as any other does', async () => {
      const { agent, site } = context;
      const call = await fillingClient(agent, filler);
      const before = snapshot(site.root);
      for (const read of [
        { action: 'pages.list' },
        { action: 'pages.get', ...POST },
        { action: 'media.list' },
        { action: 'site.search', query: 'first' },
        { action: 'theme.files', theme: 'test/plain' },
        { action: 'docs.search', query: 'pipes' },
      ])
        expect(await call('automad_read', read), read.action).toEqual(await agent.call('automad_read', read));

      expect(await call('automad_site', { action: 'search', query: 'first' })).toMatchObject(
        await agent.call('site.search', { query: 'first' }),
      );
      expect(snapshot(site.root)).toEqual(before);
    });

    it('changes only what it means to', async () => {
      const { agent, site } = context;
      const call = await fillingClient(agent, filler);
      await agent.call('pages.update', { ...SET, fields: { '+main': 'One\n\nTwo' } });
      const { title, tags, date, template } = site.stored(POST.url).published;
      await call('automad_pages', {
        action: 'update',
        ...POST,
        fields: { textTeaser: 'New' },
        publish: true,
      });
      await call('automad_pages', {
        action: 'edit',
        ...POST,
        block_id: 'One',
        append: 'More',
        publish: true,
      });

      const { '+main': main, ...stored } = site.stored(POST.url).published;
      expect(stored).toMatchObject({
        title,
        tags,
        date,
        template,
        hidden: true,
        private: true,
        textTeaser: 'New',
      });
      expect(main.blocks.map(({ data }: any) => data.text)).toEqual(['One', 'More', 'Two']);
    });

    it('reads and edits a Krate project', async () => {
      const dir = krateProject();
      const agent = await agentFor({ dir });
      const call = await fillingClient(agent, filler);
      const file = { path: 'src/pages/index.tsx' };
      for (const [tool, args] of Object.entries({ list_routes: {}, list_files: {}, read_file: file }))
        expect(await call(tool, args), tool).toEqual(await agent.call(tool, args));
      await call('edit_page', { route: '/', find: '>Home<', replace: '>Start<', apply: true });

      expect(readFileSync(join(dir, file.path), 'utf8')).toContain('return <h1>Start</h1>');
    });
  },
);

it.each<any>([automadToolkit, krateToolkit])('no filler reaches any action (%#)', (toolkit) => {
  const router = new Router(toolkit);
  const listed = catalogOf(toolkit).tools;
  /** A flag that is false by default, or that makes a write do less, may arrive. */
  const meaningOf = (tool: string, args: any) =>
    JSON.stringify(router.route(tool, args).args, (name, value) =>
      value === false && !['private', 'hidden'].includes(name) ? undefined : value,
    );
  for (const [index, tool] of offeredTools<any>(toolkit).entries()) {
    for (const action of 'actions' in tool ? tool.actions : [tool]) {
      const given = {
        ...('actions' in tool && { action: action.name }),
        ...sampleOf(jsonSchemaOf(action.input)),
      };
      for (const [name, filler] of Object.entries(FILLERS)) {
        expect
          .soft(
            meaningOf(tool.name, filled(listed[index]!.inputSchema, given, filler)),
            `${action.name}, ${name}`,
          )
          .toBe(meaningOf(tool.name, given));
      }
    }
  }
});

describe('an empty value that is meant', () => {
  it('clears, also beside nulls and flags at their default', async () => {
    const { agent, site } = context;
    await agent.call('pages.update', SET);
    const cleared = { tags: [], hidden: false, private: false, date: '' };
    const reply = await agent.call('pages.update', { ...POST, ...cleared, slug: null, dry_run: false });

    const { tags, hidden, private: isPrivate, date } = site.stored(POST.url).published;
    expect([tags, hidden, isPrivate, date].filter(Boolean)).toEqual([]);
    expect(reply.ignored).toBeUndefined();
  });

  it('is named when a filler beside it hides that', async () => {
    const { agent, site } = context;
    const reply = await agent.call('pages.update', {
      ...POST,
      tags: [],
      slug: '',
      fields: { textTeaser: '' },
    });

    expect(reply.ignored).toMatch(/empty tags counted as not sent.*send them as null/);
    expect(site.stored(POST.url).published.tags).toBe('news, Café');
  });

  it('deletes the text that a filling client finds, and keeps its draft a draft', async () => {
    const { agent, site } = context;
    const call = await fillingClient(agent, FILLERS['empty values']!);
    await agent.call('pages.update', { ...POST, fields: { '+main': 'Open late daily' } });
    await call('automad_pages', { action: 'edit', ...POST, find: 'late ' });

    const { draft, published } = site.stored(POST.url);
    expect([draft, published].map((page) => page['+main'].blocks[0].data.text)).toEqual([
      'Open daily',
      'Open late daily',
    ]);
  });

  it('deletes matches in replace, and never in search', async () => {
    const { agent, site } = context;
    const given = { query: 'Who ', replace: '' };
    await agent.call('site.search', given);
    expect(site.stored('/about').published.intro).toBe('Who we are');
    await agent.call('site.replace', given);
    expect(site.stored('/about').published.intro).toBe('we are');
  });

  it('can be the word null in code', async () => {
    const dir = krateProject({ 'src/a.ts': 'export const a = 1;\n' });
    const call = await fillingClient(await agentFor({ dir }), FILLERS['empty values']!);
    await call('edit_page', { route: 'src/a.ts', find: '1', replace: 'null', apply: true });

    expect(readFileSync(join(dir, 'src/a.ts'), 'utf8')).toContain('a = null');
  });

  it.each([
    [{ action: 'update', ...POST, hiden: false, slug: '' }, 'Did you mean hidden?'],
    [{ action: 'move', ...POST, position: 0 }, 'position: Too small'],
  ])('gets its error where it is a mistake: %j', async (args, message) => {
    expect((await context.agent.fail('automad_pages', args)).message).toContain(message);
  });
});

it('takes no value from any mix of fillers in the items of a batch', () => {
  const router = new Router(automadToolkit);
  const emptyOr = (empty: unknown) => fc.constantFrom(empty, '', 'null', null);
  const fillers = fc.record(
    {
      title: emptyOr(''),
      tags: emptyOr(['']),
      date: emptyOr(''),
      hidden: emptyOr(false),
      fields: emptyOr({}),
    },
    { requiredKeys: [] },
  );
  fc.assert(
    fc.property(fc.array(fillers, { minLength: 1 }), (items) => {
      const given = {
        action: 'batch_update',
        template: '',
        items: items.map((item) => ({ ...POST, ...item })),
      };
      expect(router.route('automad_pages', given).args).toEqual({ items: items.map(() => POST) });
    }),
  );
});
