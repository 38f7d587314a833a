import { build } from 'esbuild';
import { onTestFinished } from 'vitest';
import { launchBrowser } from '../../src/audit/browser.js';
import { packagePath } from '../../src/common/package.js';
import { findProgram } from '../../src/workspace/find-program.js';
import type { Agent } from './agent.js';

export const hasBrowser = Boolean(findProgram('chromium', 'chromium-browser', 'google-chrome'));

/** The policy that the specification gives a view which declares none. */
const POLICY =
  "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; connect-src 'none'";

const HOST = `
  import { AppBridge, PostMessageTransport } from '@modelcontextprotocol/ext-apps/app-bridge';
  window.host = async ({ html, args, result }) => {
    const frame = document.body.appendChild(Object.assign(document.createElement('iframe'), { width: 700, height: 500 }));
    frame.sandbox = 'allow-scripts';
    const capabilities = { serverTools: {}, message: { text: {} }, updateModelContext: { text: {} } };
    const bridge = new AppBridge(null, { name: 'test', version: '1' }, capabilities);
    bridge.oncalltool = (params) => callTool(params);
    bridge.onmessage = ({ content }) => tell('messages', content[0].text);
    bridge.onupdatemodelcontext = ({ content }) => tell('context', content[0].text);
    const initialized = new Promise((resolve) => (bridge.oninitialized = resolve));
    await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
    frame.srcdoc = html;
    await initialized;
    await bridge.sendToolInput({ arguments: args });
    await bridge.sendToolResult(result);
  };`;

/** Calls a tool, and shows its view in Chromium as a chat would, with the SDK's bridge as the host. */
export async function showView(agent: Agent, tool: string, args: object = {}) {
  const { tools } = await agent.client.listTools();
  const uri = (tools.find(({ name }) => name === tool) as any)._meta.ui.resourceUri;
  const resource: any = (await agent.client.readResource({ uri })).contents[0];
  const result = await agent.raw(tool, args);
  const { outputFiles } = await build({
    stdin: { contents: HOST, resolveDir: packagePath() },
    bundle: true,
    write: false,
  });

  const browser = await launchBrowser(undefined);
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const calls: any[] = [];
  const told = { messages: [] as string[], context: [] as string[] };
  await page.exposeFunction('callTool', (params: any) => (calls.push(params), agent.client.callTool(params)));
  await page.exposeFunction('tell', (kind: keyof typeof told, text: string) => (told[kind].push(text), {}));
  await page.addScriptTag({ content: outputFiles[0]!.text });
  const html = resource.text.replace(
    '<head>',
    `<head><meta http-equiv="Content-Security-Policy" content="${POLICY}">`,
  );
  await page.evaluate((given) => (globalThis as any).host(given), { html, args, result });
  return { page, view: page.frameLocator('iframe'), resource, result, calls, ...told };
}
