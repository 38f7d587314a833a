import { existsSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { messageOf, ToolError } from '../common/errors.js';
import { didYouMean } from '../common/near-matches.js';

export const EXIT = { ok: 0, failed: 1, usage: 2, unconfirmed: 3 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

const OPTIONS = {
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
  http: { type: 'string' },
  host: { type: 'string' },
  'allowed-hosts': { type: 'string' },
  dir: { type: 'string' },
  config: { type: 'string' },
  site: { type: 'string' },
  url: { type: 'string' },
  prefer: { type: 'string' },
  stage: { type: 'string' },
  'dry-run': { type: 'boolean' },
  yes: { type: 'boolean', short: 'y' },
  image: { type: 'string' },
  strict: { type: 'boolean' },
  json: { type: 'boolean' },
  to: { type: 'string' },
  media: { type: 'string' },
  'no-redirect': { type: 'boolean' },
} as const;

export type Options = {
  [Name in keyof typeof OPTIONS]?: (typeof OPTIONS)[Name]['type'] extends 'string' ? string : boolean;
};

/** Every command takes its site folder as `--dir`, and those that list `dir` as an operand too. */
const COMMANDS = {
  mcp: { operands: ['dir'], options: ['http', 'host', 'allowed-hosts'] },
  call: { operands: ['TOOL', 'JSON'], options: ['site', 'yes', 'image', 'json'] },
  backup: { operands: ['FOLDER', 'dir'], options: ['site', 'json'] },
  sync: { operands: ['FROM', 'dir'], options: ['site', 'url', 'prefer', 'stage', 'dry-run', 'yes', 'json'] },
  import: {
    operands: ['PATH', 'dir'],
    options: ['site', 'to', 'media', 'stage', 'dry-run', 'no-redirect', 'yes', 'json'],
  },
  check: { operands: ['dir'], options: ['site', 'strict', 'json'] },
  doctor: { operands: ['dir'], options: ['site', 'json'] },
  setup: { operands: ['CLIENT', 'dir'], options: [] },
} satisfies Record<string, { operands: string[]; options: (keyof Options)[] }>;

/** What people try as a command, and where that job is. */
const ELSEWHERE = new Map([
  ['undo', ' Use: sitewright call site.undo'],
  ['restore', ' Use: sitewright sync BACKUP'],
  ['pull', ' Use: sitewright sync FROM, on the site that is to change'],
  ['push', ' Use: sitewright sync FROM, on the site that is to change'],
]);

export type CommandName = keyof typeof COMMANDS;

export interface CommandLine {
  command: CommandName;
  operands: string[];
  dir?: string;
  options: Options;
}

export const HELP = `Sitewright lets an AI agent run an Automad v2 site or a Krate project.

Usage
  sitewright [mcp] [dir]         Serve MCP on stdio
    --http PORT                  Serve Streamable HTTP instead; needs SITEWRIGHT_HTTP_TOKEN
    --host ADDRESS               Listen there (default: 127.0.0.1)
    --allowed-hosts A,B          The host names that other machines connect by
  sitewright call TOOL [JSON]    Make one tool call; "-" reads the JSON from stdin
    --dir DIR                    The site folder
    -y, --yes                    Agree to a change that needs a confirmation
    --image FILE                 Where to save a screenshot
  sitewright backup FOLDER [dir] Copy the site's content there, or renew that copy
  sitewright sync FROM [dir]     Merge the changes of another site or a backup into the site
    --url URL                    Only this page and those below it
    --prefer source|target       Which side wins a conflict: FROM, or the site
    --stage NAME, --dry-run, -y  Put it in a stage, only show it, or agree in advance
  sitewright check [dir]         Check the site; exits with 1 if it fails
    --strict                     Fail on warnings too
  sitewright import PATH [dir]   Move in a WordPress export or a Markdown folder
    --to URL                     The parent of the posts (default: /blog), or a Krate collection
    --media DIR                  A copy of the uploads; without it, they are downloaded
    --dry-run    --stage NAME    --no-redirect
  sitewright doctor [dir]        Say what works, what does not, and the fix
  sitewright setup CLIENT [dir]  Print the configuration for claude-desktop, claude-code,
                                 codex, gemini, cursor, vscode, cline, zed or opencode
  --config FILE [--site NAME]    Several sites, and the one that a command is for
  --json                         Print JSON, as when piped
  -h, --help    -v, --version

The site is the one at AUTOMAD_URL (with AUTOMAD_USER and AUTOMAD_PASS), or else the Automad
folder or Krate project in dir (default: SITEWRIGHT_DIR, or the working directory). A --config file reads
  {"sites": {"local": {"dir": "…"}, "live": {"AUTOMAD_URL": "…", "AUTOMAD_USER": "…", "AUTOMAD_PASS": "…"}}}

Examples
  sitewright setup cursor ~/my-site
  sitewright call site.info
  sitewright sync local --config sites.json --site live
  sitewright call site.undo
  sitewright call pages.update '{"url":"/about","fields":{"+main":"Hello"},"dry_run":true}'
`;

/** A fault in the command line or the settings, found before any work starts. */
export class UsageError extends ToolError {}

export function refuse(message: string): never {
  throw new UsageError('VALIDATION', message);
}

function parse(args: string[]): { values: Options; positionals: string[] } {
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    return refuse(`${messageOf(error).replace(/\.\s.*/s, '')}. See sitewright --help.`);
  }
}

export function readCommandLine(args: string[]): CommandLine {
  const { values: options, positionals } = parse(args);
  const [first = '', ...rest] = positionals;
  if (first === 'help') return { command: 'mcp', operands: [], options: { help: true } };
  const named = Object.hasOwn(COMMANDS, first);
  const meant =
    named || existsSync(first) ? '' : (ELSEWHERE.get(first) ?? didYouMean(first, Object.keys(COMMANDS)));
  if (first && meant) refuse(`"${first}" is neither a command nor a folder.${meant}`);

  const command = named ? (first as CommandName) : 'mcp';
  const operands = named ? rest : positionals;
  const takes: { operands: string[]; options: string[] } = COMMANDS[command];
  const stray = Object.keys(options).find(
    (name) => ![...takes.options, 'dir', 'config', 'help', 'version'].includes(name),
  );
  if (stray) refuse(`${command} takes no --${stray}. See sitewright --help.`);
  if (operands.length > takes.operands.length) {
    refuse(`${command} takes only ${takes.operands.join(' and ')}. Put quotes around what has spaces.`);
  }
  const dir = operands[takes.operands.indexOf('dir')];
  if (dir && options.dir) refuse('Both an operand and --dir name a site. Give one of them.');
  if (options.config !== undefined && (dir ?? options.dir))
    refuse('Both a folder and --config name a site. Give one of them.');
  if (options.site !== undefined && options.config === undefined) refuse('--site needs --config FILE.');
  return { command, operands, dir: dir ?? options.dir, options };
}
