import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { styleText } from 'node:util';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { packagePath } from '../src/common/package.js';
import { copyExampleSite } from './example-site.js';

type Reply = Record<string, unknown>;
type Call = (tool: string, args: Reply) => Promise<Reply>;

const LONGEST_LINE = 400;
const scratch = mkdtempSync(join(tmpdir(), 'sitewright-demo-'));

function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return styleText(style, text, { stream: process.stdout });
}

function say(step: string): void {
  console.log(`\n${paint('bold', step)}`);
}

function clipped(value: unknown): string {
  const text = JSON.stringify(value);
  return text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE)}...` : text;
}

function show({ diff, ...reply }: Reply): void {
  console.log(paint('dim', `  < ${clipped(reply)}`));
  for (const line of typeof diff === 'string' ? diff.trimEnd().split('\n') : []) {
    console.log(`    ${paint(line.startsWith('+') ? 'green' : line.startsWith('-') ? 'red' : 'dim', line)}`);
  }
}

/** Starts the built server on a folder, as an editor would, and prints every call made to it. */
async function visit(dir: string, tour: (call: Call) => Promise<void>): Promise<void> {
  const env = { SITEWRIGHT_STATE_DIR: join(scratch, 'state'), AUTOMAD_MEDIA_PATH: packagePath('examples') };
  const client = new Client({ name: 'demo', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [packagePath('dist/cli.js'), dir], env }),
  );
  try {
    await tour(async (tool, args) => {
      console.log(`  > ${tool} ${clipped(args)}`);
      const { content, isError } = await client.callTool({ name: tool, arguments: args });
      const text = content[0]?.type === 'text' ? content[0].text : '{}';
      if (isError) throw new Error(text);
      const reply: Reply = JSON.parse(text);
      show(Array.isArray(reply) ? { items: reply } : reply);
      return reply;
    });
  } finally {
    await client.close();
  }
}

async function tourAutomad(call: Call): Promise<void> {
  const previewThenDo = async (tool: string, args: Reply): Promise<Reply> => {
    await call(tool, { ...args, dry_run: true });
    return call(tool, args);
  };
  say('Get to know the Automad site');
  await call('automad_site', { action: 'info' });

  say('Write a post in Markdown, with an image');
  const fields = {
    summary: 'Seeds to start indoors.',
    '+main': '## Start early\n\nSow tomatos on a **warm** sill.\n\n- Basil\n- Chilli',
  };
  const { url } = await previewThenDo('automad_pages', {
    action: 'create',
    target_url: '/blog',
    title: 'Sowing in March',
    tags: ['seeds'],
    fields,
  });
  await call('automad_media', { action: 'upload', url, source: { path: 'automad-site/pages/shelf.jpg' } });
  await previewThenDo('automad_pages', { action: 'edit', url, append: '![Pots on a shelf](shelf.jpg)' });

  say('Fix a typo, then take the fix back');
  await previewThenDo('automad_pages', { action: 'edit', url, find: 'tomatos', replace: 'tomatoes' });
  await previewThenDo('automad_site', { action: 'undo' });

  say('A new title moves the page, so it needs a confirmation');
  const rename = { action: 'update', url: '/workshops', title: 'Classes' };
  await call('automad_pages', {
    ...rename,
    confirm_token: (await call('automad_pages', rename))['confirmToken'],
  });

  say('Check the site');
  await call('automad_site', { action: 'check' });
}

async function tourKrate(call: Call): Promise<void> {
  say('In a Krate project, add a page and take it back');
  await call('list_routes', {});
  await call('create_page', { route: '/pricing', title: 'Pricing', apply: true });
  await call('undo', { apply: true });
}

try {
  await visit(copyExampleSite(join(scratch, 'automad-site')), tourAutomad);
  cpSync(packagePath('examples/krate-site'), join(scratch, 'krate-site'), { recursive: true });
  await visit(join(scratch, 'krate-site'), tourKrate);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
