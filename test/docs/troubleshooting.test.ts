import { expect, onTestFinished, test } from 'vitest';
import { copyExampleSite } from '../../scripts/example-site.js';
import { sitewright } from '../cli/shell.js';
import { type AgentOptions, startAgent } from '../support/agent.js';
import { listen } from '../support/loopback.js';
import { scratchFolder } from '../support/scratch.js';
import { serveStandIn, type StandInOptions } from '../support/stand-in/server.js';
import { patternOf, tokensOf } from './manual.js';

const ABOUT = { url: '/about' };

function onExample(options: AgentOptions = {}) {
  return startAgent({ dir: copyExampleSite(scratchFolder()), ...options });
}

async function failureToConnect(site: StandInOptions, env: Record<string, string> = {}) {
  const live = await serveStandIn(copyExampleSite(scratchFolder()), site);
  onTestFinished(() => live.close());
  const agent = await startAgent({ env: { ...live.env, ...env } });
  return (await agent.fail('pages.get', ABOUT)).message;
}

async function failureAtServerThatAnswers(status: number, headers = {}) {
  const server = await listen((_request, response) => response.writeHead(status, headers).end('Hello'));
  onTestFinished(() => server.close());
  return failureToConnect({}, { AUTOMAD_URL: server.url });
}

async function failureOf(action: string, args: object, options?: AgentOptions) {
  return (await (await onExample(options)).fail(action, args)).message;
}

/** Each brings about the cause of one row, in the order of the page, and gives the text that the user sees. */
const CAUSES: (() => Promise<string>)[] = [
  async () => (await (await startAgent({ cwd: scratchFolder() })).fail('pages.get', ABOUT)).message,
  async () => {
    const env = { AUTOMAD_URL: 'http://127.0.0.1', AUTOMAD_USER: 'editor', AUTOMAD_PASS: '${AUTOMAD_PASS}' };
    return (await sitewright([], { env })).stderr;
  },
  () => failureAtServerThatAnswers(404),
  () => failureToConnect({ beta: 73, dashboard: '/backstage' }),
  () => failureToConnect({}, { AUTOMAD_PASS: 'Wrong-Pass#1' }),
  () => failureToConnect({ totpSecret: 'JBSWY3DPEHPK3PXP' }),
  () => failureAtServerThatAnswers(401, { 'www-authenticate': 'Basic realm="site"' }),
  async () => {
    const agent = await onExample({ client: { capabilities: { elicitation: {} } } });
    agent.client.setRequestHandler('elicitation/create', () => ({ action: 'decline' }));
    return (await agent.fail('pages.delete', ABOUT)).message;
  },
  async () => {
    const agent = await onExample();
    const confirmed = { ...ABOUT, confirm_token: (await agent.call('pages.delete', ABOUT)).confirmToken };
    await agent.call('pages.delete', confirmed);
    await agent.confirm('site.undo');
    return (await agent.fail('pages.delete', confirmed)).message;
  },
  async () => {
    const agent = await onExample();
    await agent.call('pages.edit', { ...ABOUT, append: 'One', publish: false });
    return (await agent.call('pages.edit', { ...ABOUT, append: 'Two' })).why;
  },
  async () => {
    const agent = await onExample();
    for (const append of ['One', 'Two']) await agent.call('pages.edit', { ...ABOUT, append });
    return (await agent.fail('site.undo', { change_id: 'c1' })).message;
  },
  () => failureOf('pages.edit', { ...ABOUT, append: '![A door](door.jpg)' }),
  () => {
    const source = { path: `${scratchFolder({ 'notes.txt': 'Notes' })}/notes.txt` };
    return failureOf('media.upload', { source }, { env: { AUTOMAD_MEDIA_PATH: scratchFolder() } });
  },
  () => failureOf('pages.get', { ...ABOUT, format: 'html' }),
];

const QUOTED: string[] = tokensOf('docs/troubleshooting.md')
  .flatMap((token) => (token.type === 'table' && token.header[0].text === 'You see' ? token.rows : []))
  .map(([cell]) => cell.tokens[0].text);

test('every quoted message has a cause here', () => {
  expect(QUOTED).toHaveLength(CAUSES.length);
});

test.each(QUOTED.map((text, row) => [text, row] as const))('the user sees "%s"', async (text, row) => {
  expect(await CAUSES[row]!()).toMatch(patternOf(`…${text}…`));
});
