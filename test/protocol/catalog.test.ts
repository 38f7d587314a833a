import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { krateProject } from '../cli/shell.js';
import { type Agent, startAgent } from '../support/agent.js';
import { fixtureSite } from '../support/fixture-site.js';
import { agentFor } from './connect.js';

const PORTABLE_KEYWORDS = ['type', 'description', 'enum', 'items', 'properties', 'required'];
const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object'];

function* faultsOf(schema: any, path: string): Generator<string> {
  for (const key of Object.keys(schema)) if (!PORTABLE_KEYWORDS.includes(key)) yield `${path} uses ${key}`;
  if (!TYPES.includes(schema.type)) yield `${path} has no single type`;
  if (schema.type === 'array') yield* faultsOf(schema.items ?? {}, `${path}[]`);
  for (const [name, property] of Object.entries<any>(schema.properties ?? {})) {
    if (!property.description) yield `${path}.${name} is not described`;
    yield* faultsOf(property, `${path}.${name}`);
  }
}

describe.each([
  { kind: 'Automad', site: fixtureSite },
  { kind: 'Krate', site: krateProject },
])('what a client lists for $kind', ({ site }) => {
  let agent: Agent;
  let tools: any[];
  beforeAll(async () => {
    agent = await startAgent({ dir: site() });
    ({ tools } = await agent.client.listTools());
  });
  afterAll(() => agent.close());

  it('has schemas that every client accepts, with every argument described', () => {
    expect(tools.flatMap((tool) => [...faultsOf(tool.inputSchema, tool.name)])).toEqual([]);
  });

  it('stays within the limits of clients', () => {
    expect(agent.client.getInstructions()!.length).toBeLessThanOrEqual(2048);
    expect(tools.length).toBeLessThanOrEqual(30);
    for (const { name, description, outputSchema } of tools) {
      expect(`mcp__sitewright__${name}`).toMatch(/^[a-z_]{1,60}$/);
      expect(description.length, name).toBeLessThanOrEqual(2048);
      // With structured content, some clients hide the text from the model.
      expect(outputSchema).toBeUndefined();
    }
  });

  it('gives each tool a title and all hints, and marks none as read-only that takes an approval', () => {
    for (const { name, title, annotations, inputSchema } of tools) {
      const { dry_run, apply } = inputSchema.properties ?? {};
      expect(annotations.readOnlyHint && Boolean(dry_run ?? apply), name).toBe(false);
      expect(title, name).toMatch(/^[A-Z][^_]+$/);
      for (const hint of ['readOnlyHint', 'destructiveHint', 'openWorldHint'])
        expect(annotations[hint], name).toBeTypeOf('boolean');
    }
  });

  it('lists no write in read-only mode', async () => {
    const readOnly = await agentFor({ dir: site(), env: { AUTOMAD_WRITE_MODE: 'read-only' } });

    expect((await readOnly.client.listTools()).tools).toEqual(
      tools.filter(({ name, annotations }) => annotations.readOnlyHint && name !== 'automad_pick_files'),
    );
    expect(readOnly.client.getInstructions()).toMatch(/^This server is read-only/);
    expect(readOnly.client.getInstructions()!.length).toBeLessThanOrEqual(2048);
  });

  it('answers unknown names with protocol errors', async () => {
    const { client } = agent;
    await expect(client.callTool({ name: `${tools[0].name}x` })).rejects.toThrow(`mean ${tools[0].name}`);
    await expect(client.getPrompt({ name: 'nothing' })).rejects.toMatchObject({ code: -32602 });
    await expect(client.readResource({ uri: 'nothing://here' })).rejects.toThrow('No resource');
  });
});

it('lists the Automad tools in at most 6,000 tokens, with truthful hints', async () => {
  const { tools } = await (await agentFor({})).client.listTools();
  const hints = Object.fromEntries(tools.map((tool) => [tool.name, tool.annotations]));

  expect(countTokens(JSON.stringify({ tools }))).toBeLessThanOrEqual(6000);
  expect(tools.find(({ name }) => name === 'automad_pages')!.description).toMatch(/block marker.*"markers"/);
  expect(hints.automad_pages).toMatchObject({ readOnlyHint: false, destructiveHint: true });
  expect(hints.automad_read).toMatchObject({ readOnlyHint: true, openWorldHint: false });
});
