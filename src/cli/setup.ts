import { basename } from 'node:path';
import { hashOf } from '../common/hash.js';
import { packagePath } from '../common/package.js';
import { type CommandLine, EXIT, type ExitCode, refuse } from './command-line.js';
import { isInherited, readConfig } from './config-file.js';
import { EDITORS } from './editors.js';
import { text } from './environment.js';
import { SETTING_ROWS, type SettingName } from './setting-table.js';
import { absolute, readSettings, type Settings } from './settings.js';

/** With the prefix that clients add, a tool's name must stay within 60 characters. */
const LONGEST_SITE_NAME = 20;
/** The entry names the site in its own way, and serves on stdio. */
const LEFT_OUT: SettingName[] = ['SITEWRIGHT_DIR', 'AUTOMAD_URL', 'SITEWRIGHT_HTTP_TOKEN'];

/** The settings of this shell. A client starts elsewhere, so paths become absolute. */
function settingsToKeep(env: NodeJS.ProcessEnv): { plain: Record<string, string>; secrets: string[] } {
  const plain: Record<string, string> = {};
  const secrets: string[] = [];
  for (const [name, { kind }] of SETTING_ROWS) {
    const value = LEFT_OUT.includes(name) ? undefined : text(env, name);
    if (!value) continue;
    const isPath = kind === 'folder' || (kind === 'program' && /[\\/]/.test(value));
    if (kind === 'secret') secrets.push(name);
    else plain[name] = isPath ? absolute(value) : value;
  }
  return { plain, secrets };
}

function siteOf(settings: Settings): { root?: string; url?: string } {
  if (settings.kind === 'krate') return settings;
  return settings.source.type === 'none' ? {} : settings.source;
}

/** The hash tells apart two folders of one name, such as public_html. */
function entryName({ root, url }: { root?: string; url?: string }): string {
  if (!root && !url) return 'sitewright';
  const words = (url?.replace(/^https?:\/\/(www\.)?/, '') ?? basename(root!))
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .slice(0, LONGEST_SITE_NAME)
    .match(/[a-z0-9]+/g);
  return ['sitewright', ...(words ?? []), hashOf(root ?? url).slice(0, 4)].join('-');
}

interface Served {
  name: string;
  args: string[];
  env: Record<string, string>;
  secrets: string[];
}

function oneSite(dir: string | undefined): Served {
  // The password is never printed, so it need not be known yet.
  const shell = { ...process.env, AUTOMAD_PASS: '\0' };
  const { root, url } = siteOf(readSettings(shell, dir));
  const { plain, secrets } = settingsToKeep(shell);
  const env = { ...(url && { AUTOMAD_URL: url }), ...plain };
  return { name: entryName({ root, url }), args: root ? [root] : [], env, secrets: url ? secrets : [] };
}

/** Every variable that the file names is treated as a secret. A site whose variables are set is checked too. */
function severalSites(path: string): Served {
  const { file, sites, variables } = readConfig(process.env, path);
  for (const [name, read] of sites)
    if (variables.get(name)!.every((variable) => process.env[variable])) read();
  const kept = Object.entries(settingsToKeep(process.env).plain);
  return {
    name: entryName({ root: file.replace(/\.json$/i, '') }),
    args: ['--config', file],
    env: Object.fromEntries(kept.filter(([name]) => isInherited(name as SettingName))),
    secrets: [...new Set([...variables.values()].flat())],
  };
}

/** The configuration goes to stdout and advice to stderr, so the output can be sent to a file. */
export function run({ operands: [client = ''], dir, options }: CommandLine): ExitCode {
  const letters = (name: string): string => name.toLowerCase().replace(/[^a-z]|cli$/g, '');
  const editor = EDITORS.find(({ name }) => letters(name) === letters(client));
  if (!editor) refuse(`setup needs one of these clients: ${EDITORS.map(({ name }) => name).join(', ')}.`);

  const { name, args, env, secrets } =
    options.config === undefined ? oneSite(dir) : severalSites(options.config);
  for (const variable of secrets) {
    const reference = editor.secrets.reference(variable, name);
    if (reference !== undefined) Object.assign(env, { [variable]: reference });
  }
  // Editors that start from a desktop have no shell's PATH, so both paths are given in full.
  const script = packagePath('dist', 'cli.js');
  const launch = {
    command: process.execPath,
    args: [script, 'mcp', ...args],
    env: Object.keys(env).length > 0 ? env : undefined,
  };
  const configuration = editor.configuration({ name, launch, secrets });
  process.stdout.write(
    `${editor.format?.(configuration).trimEnd() ?? JSON.stringify(configuration, null, 2)}\n`,
  );

  const advice = [
    `Merge this into ${editor.file}.`,
    secrets.length > 0 && editor.secrets.advice(secrets.join(' and ')),
    name === 'sitewright' &&
      'It names no site. For one, add its folder to this command or set AUTOMAD_URL and AUTOMAD_USER.',
    /[\\/]_npx[\\/]/.test(script) &&
      "It runs from npx's cache, which npm may clear. Install Sitewright to keep it.",
  ];
  process.stderr.write(`${advice.filter(Boolean).join('\n')}\n`);
  return EXIT.ok;
}
