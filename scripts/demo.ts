import { copyFileSync, cpSync, mkdtempSync, rmSync } from 'node:fs';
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
/** It outlasts the demo's other files, so that it can be opened. */
const REVIEW = packagePath('demo-review.html');
/** With the folder of an Automad install, the example runs in a copy of it, and the review has pictures. */
const [install] = process.argv.slice(2);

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
  const stage = 'spring-launch';
  const confirmed = async (tool: string, args: Reply): Promise<Reply> => {
    const reply = await call(tool, args);
    return reply['confirmToken'] ? call(tool, { ...args, confirm_token: reply['confirmToken'] }) : reply;
  };
  say('Get to know the Automad site');
  await call('automad_read', { action: 'site.info' });

  say('Prepare a launch in a stage, out of sight: a post with a photo, a new name, a new sentence');
  const fields = {
    summary: 'Seeds to start indoors.',
    imageCover: 'shelf.jpg',
    '+main': '## Start early\n\nSow tomatoes on a **warm** sill.\n\n- Basil\n- Chilli',
  };
  const post = { target_url: '/blog', title: 'Sowing in March', tags: ['seeds'], fields };
  const { url } = await call('automad_pages', { action: 'create', ...post, stage });
  const source = { path: 'automad-site/pages/shelf.jpg' };
  await call('automad_media', { action: 'upload', url, source, stage });
  await call('automad_pages', { action: 'update', url: '/workshops', title: 'Classes', stage });
  const edit = { action: 'edit', url: '/about', find: 'a team of five', replace: 'a team of seven', stage };
  await call('automad_pages', { ...edit, dry_run: true });
  await call('automad_pages', edit);

  say('Check the stage, and make a review for the owner');
  await call('automad_read', { action: 'site.check', stage });
  copyFileSync(String((await call('automad_review', { stage }))['path']), REVIEW);

  say('Release it with one confirmation');
  await confirmed('automad_stage', { action: 'release', stage });

  say('Take all of it back in one step');
  await confirmed('automad_site', { action: 'undo' });
}

async function tourKrate(call: Call): Promise<void> {
  say('In a Krate project, add a page and take it back');
  await call('list_routes', {});
  await call('create_page', { route: '/pricing', title: 'Pricing', apply: true });
  await call('undo', { apply: true });
}

try {
  const site = join(scratch, 'automad-site');
  for (const name of install ? ['automad', 'lib', 'vendor', 'index.php'] : [])
    cpSync(join(install!, name), join(site, name), { recursive: true });
  await visit(copyExampleSite(site), tourAutomad);
  cpSync(packagePath('examples/krate-site'), join(scratch, 'krate-site'), { recursive: true });
  await visit(join(scratch, 'krate-site'), tourKrate);
  say(`Open the review of the stage: ${REVIEW}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
