import { packagePath } from '../common/package.js';
import { type CommandLine, EXIT, type ExitCode, refuse } from './command-line.js';
import { EDITORS } from './editors.js';
import { absolute, readSettings, type Settings } from './settings.js';

const PLAIN_SETTINGS = [
  'AUTOMAD_MODE',
  'AUTOMAD_USER',
  'AUTOMAD_DASHBOARD',
  'AUTOMAD_TIMEOUT_MS',
  'SITEWRIGHT_REPLY_WITHIN_MS',
  'AUTOMAD_WRITE_MODE',
  'SITEWRIGHT_CONFIRM',
  'LOG_LEVEL',
];
const FOLDER_SETTINGS = [
  'AUTOMAD_THEMES_PATH',
  'AUTOMAD_STARTER_KIT_PATH',
  'AUTOMAD_MEDIA_PATH',
  'SITEWRIGHT_STATE_DIR',
];
const PROGRAM_SETTINGS = ['SITEWRIGHT_BROWSER', 'KRATE_BINARY'];

/** The settings of this shell, without secrets. An editor starts elsewhere, so paths become absolute. */
function settingsToKeep(): Record<string, string> {
  const kept: Record<string, string> = {};
  for (const name of [...PLAIN_SETTINGS, ...FOLDER_SETTINGS, ...PROGRAM_SETTINGS]) {
    const value = process.env[name]?.trim();
    if (!value) continue;
    const isPath = FOLDER_SETTINGS.includes(name) || (PROGRAM_SETTINGS.includes(name) && /[\\/]/.test(value));
    kept[name] = isPath ? absolute(value) : value;
  }
  return kept;
}

function siteOf(settings: Settings): { root?: string; url?: string; totpSecret?: string } {
  if (settings.kind === 'krate') return settings;
  return settings.source.type === 'none' ? {} : settings.source;
}

/** The configuration goes to stdout and advice to stderr, so the output can be sent to a file. */
export function run({ operands: [client = ''], dir }: CommandLine): ExitCode {
  const letters = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, '');
  const editor = EDITORS.find(({ name }) => letters(name) === letters(client));
  if (!editor) refuse(`setup needs one of these clients: ${EDITORS.map(({ name }) => name).join(', ')}.`);

  // The password is never printed, so it need not be known yet.
  const { root, url, totpSecret } = siteOf(readSettings({ ...process.env, AUTOMAD_PASS: '\0' }, dir));
  const secrets = url ? ['AUTOMAD_PASS', ...(totpSecret ? ['AUTOMAD_TOTP_SECRET'] : [])] : [];
  const env = {
    ...(url && { AUTOMAD_URL: url }),
    ...settingsToKeep(),
    ...Object.fromEntries(secrets.map((name) => [name, editor.secrets.reference(name)])),
  };
  // Editors that start from a desktop have no shell's PATH, so both paths are given in full.
  const script = packagePath('dist', 'cli.js');
  const launch = {
    command: process.execPath,
    args: [script, 'mcp', ...(root ? [root] : [])],
    env: Object.keys(env).length > 0 ? env : undefined,
  };
  process.stdout.write(`${JSON.stringify(editor.configuration(launch, secrets), null, 2)}\n`);

  const advice = [
    `Merge this into ${editor.file}.`,
    secrets.length > 0 && editor.secrets.advice(secrets.join(' and ')),
    !root &&
      !url &&
      'It names no site. For one, add its folder to this command or set AUTOMAD_URL and AUTOMAD_USER.',
    /[\\/]_npx[\\/]/.test(script) &&
      "It runs from npx's cache, which npm may clear. Install Sitewright to keep it.",
  ];
  process.stderr.write(`${advice.filter(Boolean).join('\n')}\n`);
  return EXIT.ok;
}
