import { ToolError } from '../common/errors.js';
import { named } from '../common/near-matches.js';
import type { Catalog } from './catalog.js';
import type { Service, ToolOutcome } from './service.js';

export interface NamedSite {
  name: string;
  /** Opens it on first use. */
  service(): Promise<Service>;
}

/** The catalog with a `site` argument on every tool. `about` has a few words on each site. */
export function withSiteArgument(catalog: Catalog, about: Map<string, string>): Catalog {
  const names = [...about.keys()];
  const tools = catalog.tools.map((tool) => {
    const { properties, required = [] } = tool.inputSchema;
    const isOptional = tool.annotations.readOnlyHint && !tool._meta;
    const site = {
      type: 'string',
      description: isOptional ? `Default: ${names[0]}` : 'Which site',
      enum: names,
    };
    const inputSchema = { ...tool.inputSchema, properties: { ...properties, site } };
    return {
      ...tool,
      inputSchema: isOptional ? inputSchema : { ...inputSchema, required: [...required, 'site'] },
    };
  });
  const sites = [...about].map(([name, words]) => `${name} (${words})`).join(', ');
  const lead = `Pass site with every call. Each site has its own history, stages and tokens. Sites: ${sites}.`;
  return { ...catalog, tools, instructions: `${lead}\n${catalog.instructions}` };
}

/** The site that a call is for, and the call's other arguments. Only a plain read may leave it to the first. */
export async function chooseSite<Site extends NamedSite>(
  sites: Site[],
  tool: string,
  { site: given, ...args }: Record<string, unknown>,
): Promise<{ site: Site; args: Record<string, unknown> }> {
  const isAbsent = [undefined, null, '', 'null'].includes(given as string);
  if (!isAbsent) return { site: named(sites, String(given as string), 'site'), args };
  if ((await sites[0]!.service()).onlyReads(tool, args)) return { site: sites[0]!, args };
  const names = sites.map(({ name }) => name).join(', ');
  throw new ToolError('VALIDATION', `This call must name its site. Pass site: one of ${names}.`);
}

/** A reply says which site it is from. */
export function fromSite(name: string, outcome: ToolOutcome): ToolOutcome {
  const reply = Array.isArray(outcome.reply) ? outcome.reply : { site: name, ...outcome.reply };
  const question = outcome.state === 'pending' && { question: `On the site ${name}: ${outcome.question}` };
  return { ...outcome, reply, ...question } as ToolOutcome;
}
