import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { unescape } from 'node:querystring';
import {
  type ListToolsResult,
  ProtocolError,
  ProtocolErrorCode,
  ResourceNotFoundError,
  Server,
  UriTemplate,
} from '@modelcontextprotocol/server';
import type { Catalog } from '../actions/catalog.js';
import { VIEW_TYPE } from '../actions/views.js';
import { LOCAL_CALLER } from '../common/call.js';
import { describeError } from '../common/errors.js';
import { didYouMean } from '../common/near-matches.js';
import { packagePath, VERSION } from '../common/package.js';
import { callOf } from './progress.js';
import type { ServedSite } from './served-site.js';
import { callTool } from './tool-calls.js';

const MOST_COMPLETIONS = 100;

function protocolError(error: unknown, uri?: string): Error {
  const { code, message } = describeError(error);
  if (uri && code === 'NOT_FOUND') return new ResourceNotFoundError(uri, `NOT_FOUND: ${message}`);
  const number = code === 'VALIDATION' ? ProtocolErrorCode.InvalidParams : ProtocolErrorCode.InternalError;
  return new ProtocolError(number, `${code}: ${message}`, { code });
}

function findResource(
  catalog: Catalog,
  uri: string,
): { declared: string; mimeType: string; variables: Record<string, string> } {
  const fixed = catalog.resources.find((resource) => resource.uri === uri);
  if (fixed) return { declared: uri, mimeType: fixed.mimeType, variables: {} };
  for (const { uriTemplate, mimeType } of catalog.resourceTemplates) {
    // A template never matches an empty value, yet "page/" is the natural name for the home page.
    const template = new UriTemplate(uriTemplate);
    const match = template.match(uri) ?? (uri.endsWith('/') ? template.match(`${uri}/`) : null);
    if (!match) continue;
    const decoded = Object.entries(match).map(([name, value]) => [name, unescape(String(value))]);
    return { declared: uriTemplate, mimeType, variables: Object.fromEntries(decoded) };
  }
  throw new ResourceNotFoundError(uri, `NOT_FOUND: No resource at ${uri}.`);
}

/** Values that start with what was typed come before those that only contain it. */
function narrow(values: string[], typed: string): string[] {
  const needle = typed.toLowerCase();
  const matches = values.filter((value) => value.toLowerCase().includes(needle));
  const startsWith = (value: string): number => Number(value.toLowerCase().startsWith(needle));
  return matches.sort((a, b) => startsWith(b) - startsWith(a));
}

/** Cheap enough to run for each HTTP request: all lasting state lives in the service. */
export function createServer(site: ServedSite, caller: string = LOCAL_CALLER, session: string = ''): Server {
  const { catalog } = site;
  const server = new Server(
    { name: 'sitewright', version: VERSION },
    {
      instructions: catalog.instructions,
      capabilities: { tools: {}, resources: {}, prompts: {}, completions: {} },
    },
  );

  server.setRequestHandler('tools/list', () => ({ tools: catalog.tools as ListToolsResult['tools'] }));
  server.setRequestHandler('resources/list', () => ({ resources: catalog.resources }));
  server.setRequestHandler('resources/templates/list', () => ({
    resourceTemplates: catalog.resourceTemplates,
  }));
  server.setRequestHandler('prompts/list', () => ({ prompts: catalog.prompts }));

  server.setRequestHandler('tools/call', async ({ params }, context) => {
    if (!catalog.toolNames.includes(params.name)) {
      const names = catalog.tools.map((tool) => tool.name);
      const message = `Unknown tool "${params.name}".${didYouMean(params.name, names)}`;
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, message);
    }
    // Without sessions, only its name tells a client from another that has the same token.
    const client = `${session} ${server.getClientVersion()?.name}`;
    return callTool(server, site, { caller, client }, params, context);
  });

  server.setRequestHandler('resources/read', async ({ params: { uri } }, context) => {
    const { declared, mimeType, variables } = findResource(catalog, uri);
    try {
      const text =
        mimeType === VIEW_TYPE
          ? await readFile(packagePath('dist/views', basename(declared)), 'utf8')
          : await (await site.service()).readResource(declared, variables, callOf(context));
      return { contents: [{ uri, mimeType, text }] };
    } catch (error) {
      throw protocolError(error, uri);
    }
  });

  server.setRequestHandler('prompts/get', async ({ params }) => {
    try {
      const text = (await site.service()).promptText(params.name, params.arguments ?? {});
      return { messages: [{ role: 'user', content: { type: 'text', text } }] };
    } catch (error) {
      throw protocolError(error);
    }
  });

  server.setRequestHandler('completion/complete', async ({ params: { ref, argument, context } }) => {
    const owner = ref.type === 'ref/prompt' ? ref.name : ref.uri;
    // Completions are a convenience: a site that is not connected has none, which is no error.
    const all = await (
      await site.service()
    )
      .completions(owner, argument.name, context?.arguments ?? {})
      .catch(() => []);
    const values = narrow(all, argument.value);
    const hasMore = values.length > MOST_COMPLETIONS;
    return { completion: { values: values.slice(0, MOST_COMPLETIONS), total: values.length, hasMore } };
  });

  return server;
}
