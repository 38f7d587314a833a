import manifest from '../package.json' with { type: 'json' };
import { type Setting, SETTING_ROWS } from '../src/cli/setting-table.js';

const { name, version, license, keywords } = manifest;
const TITLE = 'Sitewright';
/** The registry allows 100 characters. */
const description = 'Run an Automad v2 site or a Krate project. Every change can be previewed and undone.';
const author = { name: 'The Sitewright contributors' };

const ASKED = SETTING_ROWS.filter(([, { title }]) => title);

function explained({ description: meaning, choices }: Setting): string {
  return choices ? `${meaning} One of: ${choices.join(', ')}.` : meaning;
}

/** Claude Desktop and Claude Code draw the same form. Without a default, a blank field arrives as a placeholder. */
const form = Object.fromEntries(
  ASKED.map(([variable, setting]) => [
    variable.toLowerCase(),
    {
      type: setting.kind === 'folder' ? 'directory' : 'string',
      title: setting.title,
      description: explained(setting),
      sensitive: setting.kind === 'secret' || undefined,
      required: false,
      default: setting.choices ? setting.default : '',
    },
  ]),
);

function launchFrom(folder: string): object {
  const env = ASKED.map(([variable]) => [variable, `\${user_config.${variable.toLowerCase()}}`]);
  return {
    command: 'node',
    args: [`\${${folder}}/${manifest.bin.sitewright}`],
    env: Object.fromEntries(env),
  };
}

export const bundleManifest = {
  manifest_version: '0.3',
  name,
  display_name: TITLE,
  version,
  description,
  author,
  license,
  keywords,
  server: { type: 'node', entry_point: manifest.bin.sitewright, mcp_config: launchFrom('__dirname') },
  // The tools and prompts depend on the kind of site.
  tools_generated: true,
  prompts_generated: true,
  compatibility: { platforms: ['darwin', 'win32', 'linux'], runtimes: { node: manifest.engines.node } },
  user_config: form,
};

export const pluginManifest = {
  name,
  version,
  description,
  author,
  license,
  keywords,
  userConfig: form,
  mcpServers: { [name]: launchFrom('CLAUDE_PLUGIN_ROOT') },
};

export const marketplace = {
  name,
  owner: author,
  description,
  plugins: [{ name, source: './', description }],
};

export const registryEntry = {
  $schema: 'https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json',
  name: manifest.mcpName,
  title: TITLE,
  description,
  version,
  packages: [
    {
      registryType: 'npm',
      identifier: name,
      version,
      transport: { type: 'stdio' },
      environmentVariables: ASKED.map(([variable, setting]) => ({
        name: variable,
        description: setting.description,
        format: setting.kind === 'folder' ? 'filepath' : undefined,
        isSecret: setting.kind === 'secret' || undefined,
        choices: setting.choices,
        default: setting.default,
      })),
    },
  ],
};
