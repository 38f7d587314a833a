import { cpSync, readdirSync, readFileSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { startAgent } from '../support/agent.js';
import { fixtureSite, pageFile, paragraphs } from '../support/fixture-site.js';
import { scratchFolder } from '../support/scratch.js';
import { snapshotOf } from '../support/site-snapshot.js';

const PRELOAD = `--import=${new URL('inject-disk-fault.mjs', import.meta.url).href}`;
const KILLS = 200;
const link = { '+main': paragraphs('<a href="/blog/first">First</a>') };
const site = () =>
  fixtureSite({
    'pages/about/data': pageFile('about', 'About', link),
    'pages/contact/data': pageFile('contact', 'Contact', link),
    'pages/blog/first/a.pdf': 'PDF',
  });

const CHANGES: [string, object][] = [
  ['pages.update', { url: '/about', fields: { intro: 'New' } }],
  ['pages.update', { url: '/blog/first', title: 'Renamed' }],
  ['pages.create', { target_url: '/blog', title: 'Third', fields: link }],
  ['pages.duplicate', { url: '/blog/first' }],
  ['pages.move', { url: '/blog/first', target_url: '/', position: 2 }],
  ['pages.delete', { url: '/blog' }],
  [
    'pages.batch_update',
    {
      items: [
        { url: '/about', tags: ['a'] },
        { url: '/blog', title: 'Journal' },
        { url: '/blog/first', title: 'One' },
        { url: '/', tags: ['b'] },
      ],
    },
  ],
  ['theme.write', { theme: 'test/plain', path: 'css/new.css', content: 'a { color: red }\n'.repeat(500) }],
];

const STAGED: [string, object][] = [
  ['pages.create', { target_url: '/', title: 'Shop', fields: link }],
  ['pages.move', { url: '/blog/first', target_url: '/shop' }],
  ['pages.update', { url: '/about', fields: { intro: 'New' } }],
  ['pages.delete', { url: '/team' }],
];
const RELEASES: [string, object][] = process.env.TEST_THOROUGH ? [['stage.release', {}]] : [];

const filesIn = (root: string) => readdirSync(root, { recursive: true, encoding: 'utf8' });

/** Files that are no content, and that Automad's .htaccess would hand out. */
const servedLeftovers = (root: string) =>
  filesIn(root).filter(
    (file) =>
      statSync(join(root, file)).isFile() && !/(\/data|\/index|\.(php|json|css|pdf|DS_Store))$/.test(file),
  );

function everything(root: string) {
  const files = filesIn(root);
  for (const file of files.filter((name) => ['data', 'index'].includes(basename(name))))
    JSON.parse(readFileSync(join(root, file), 'utf8'));
  const styles = files
    .filter((name) => name.endsWith('.css'))
    .map((name) => readFileSync(join(root, name), 'utf8'));
  const pages = snapshotOf(root).map((page) => JSON.stringify(page).replace(/"date":"[^"]*"/, ''));
  return JSON.stringify([pages, styles]);
}

async function run(root: string, [name, args]: [string, object], env: Record<string, string>) {
  const { SITEWRIGHT_STATE_DIR = scratchFolder() } = env;
  if (name === 'stage.release') {
    const staging = await startAgent({
      dir: root,
      env: { SITEWRIGHT_STATE_DIR, AUTOMAD_WRITE_MODE: 'staged' },
    });
    for (const call of STAGED) await staging.call(...call);
    await staging.close();
  }
  const agent = await startAgent({
    dir: root,
    env: { AUTOMAD_WRITE_MODE: 'unrestricted', SITEWRIGHT_STATE_DIR, ...env },
  });
  const result = await agent.raw(name, args).catch(() => undefined);
  await agent.close();
  return {
    killed: !result,
    isError: result?.isError,
    reply: result && JSON.parse(result.content[0].text),
    stateDir: agent.stateDir,
  };
}

describe.skipIf(process.platform === 'win32')('kill -9', () => {
  let kills = 0;

  it.concurrent.each([...CHANGES, ...RELEASES])(
    'at every write of %s leaves it done or not done (%#)',
    { timeout: 600_000 },
    async (...change) => {
      const [untouched, finished] = [site(), site()];
      await run(finished, change, {});
      const outcomes = [everything(untouched), everything(finished)];
      expect(outcomes[0]).not.toBe(outcomes[1]);

      const place = realpathSync(scratchFolder());
      const [disk, frozen] = [join(place, 'disk'), join(place, 'disk-frozen')];
      const [root, stateDir] = [join(disk, 'site'), join(disk, 'state')];
      const runWith = (fault: string, at: number) => {
        rmSync(disk, { recursive: true, force: true });
        cpSync(untouched, root, { recursive: true });
        const env = { DISK_FAULT: fault, DISK_FAULT_AT: String(at), DISK_FAULT_UNDER: disk };
        return run(root, change, { NODE_OPTIONS: PRELOAD, SITEWRIGHT_STATE_DIR: stateDir, ...env });
      };
      // One process shows the disk as each kill would leave it, and a second is really killed halfway.
      await runWith('freeze', 1);
      const writes = readdirSync(frozen);
      for (const at of [...writes, 'halfway']) {
        if (at === 'halfway') expect((await runWith('kill', writes.length >> 1)).killed).toBe(true);
        else {
          rmSync(disk, { recursive: true });
          renameSync(join(frozen, at), disk);
        }
        kills += 1;
        everything(root);
        expect(servedLeftovers(root), `killed at write ${at}`).toEqual([]);
        const restarted = await startAgent({ dir: root, env: { SITEWRIGHT_STATE_DIR: stateDir } });
        const { total } = await restarted.call('site.history');
        expect(everything(root), `killed at write ${at}`).toBe(outcomes[total]);
        if (change[0] === 'stage.release') expect((await restarted.call('stage.list')).total).toBe(1 - total);
        if (total > 0) await restarted.confirm('site.undo');
        await restarted.confirm('config.cache_clear');
        await restarted.close();
        expect(filesIn(root).filter((file) => file.includes('.sitewright'))).toEqual([]);
        expect(everything(root), `undone after write ${at}`).toBe(outcomes[0]);
      }
    },
  );

  it(`has been tried at least ${KILLS} times`, () => expect(kills).toBeGreaterThanOrEqual(KILLS));
});

describe.each([
  ['ENOSPC', /disk is full/],
  ['EROFS', /read-only/],
  ['EACCES', /Permission denied/],
])('%s', (code, message) => {
  it.each(CHANGES.filter(([name]) => !['pages.batch_update', 'pages.delete'].includes(name)))(
    'in the site refuses %s and changes nothing',
    async (...change) => {
      const root = site();
      const before = everything(root);
      const { reply } = await run(root, change, {
        NODE_OPTIONS: PRELOAD,
        DISK_FAULT: code,
        DISK_FAULT_AT: '1',
        DISK_FAULT_UNDER: root,
      });
      expect(reply.message).toMatch(message);
      expect(everything(root)).toBe(before);
    },
  );

  it('in the journal refuses the change', async () => {
    const [root, state] = [site(), scratchFolder()];
    const before = everything(root);
    const env = {
      NODE_OPTIONS: PRELOAD,
      DISK_FAULT: code,
      DISK_FAULT_AT: '4',
      DISK_FAULT_UNDER: state,
      SITEWRIGHT_STATE_DIR: state,
    };
    expect((await run(root, CHANGES[0]!, env)).reply.message).toMatch(message);
    expect(everything(root)).toBe(before);
  });
});

describe('a journal whose disk fills up in the middle of a change', () => {
  it('never reports a plain failure for a change that took effect', async () => {
    const change = CHANGES[0]!;
    const outcomes = new Set<boolean>();
    for (let at = 1; ; at++) {
      const [root, state] = [site(), scratchFolder()];
      const before = everything(root);
      const fault = { DISK_FAULT: 'ENOSPC', DISK_FAULT_AT: String(at), DISK_FAULT_UNDER: state };
      const { reply } = await run(root, change, {
        NODE_OPTIONS: PRELOAD,
        ...fault,
        SITEWRIGHT_STATE_DIR: state,
      });
      if (reply.ok) break;
      const changed = everything(root) !== before;
      outcomes.add(changed);
      expect(reply.message.includes('has taken effect'), reply.message).toBe(changed);
      const restarted = await startAgent({ dir: root, env: { SITEWRIGHT_STATE_DIR: state } });
      await restarted.call('site.history');
      await restarted.close();
      expect(everything(root) !== before, `after a restart, full at write ${at}`).toBe(changed);
    }
    expect(outcomes.size).toBe(2);
  });
});
