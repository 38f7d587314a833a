import { existsSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { unescape } from 'node:querystring';
import { pathToFileURL } from 'node:url';
import type { Planning } from '../../../changes/plan.js';
import type { Call } from '../../../common/call.js';
import { ToolError } from '../../../common/errors.js';
import { unlessMissing } from '../../../common/files.js';
import { runProcess } from '../../../workspace/child-process.js';
import { storedPath } from '../../../workspace/near-files.js';
import type { Workspace } from '../../../workspace/workspace.js';
import { slugOf } from '../../model/slug.js';
import { checkNewKey, type NewThemePlan, planNewTheme } from './new-theme.js';
import { readSource, type SourceFiles } from './source-files.js';

const CLONE_TIMEOUT_MS = 3 * 60 * 1000;
const GIT_URL = /^(?:(?:https?|ssh|git):\/\/[\w[]|file:\/\/|\w[\w.-]*@\w[\w.-]*:[^-:])/;
/** Git, its credential manager and ssh ask for nothing, and no transport runs a program that a URL names. */
const GIT_SETTINGS = {
  GIT_ALLOW_PROTOCOL: 'https:http:ssh:git:file',
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  GCM_INTERACTIVE: 'never',
  SSH_ASKPASS_REQUIRE: 'never',
};

type Origin = { folder: string } | { repository: string; branch?: string };

/** A URL may carry a token, which belongs in no reply and not in the journal. */
function withoutCredentials(text: string): string {
  return text.replace(/(https?:\/\/)[^/\s]*@/g, '$1');
}

function originOf(source: string): Origin {
  if (GIT_URL.test(source)) {
    const [repository = '', branch] = source.split('#');
    return { repository, branch };
  }
  if (/^(-|[\w+.-]{2,}:)|\0/.test(source)) {
    throw new ToolError(
      'VALIDATION',
      'source must be the path of a folder, or a git URL: https, http, ssh, git, file or user@host:path.',
    );
  }
  const folder = storedPath(resolve(source.replace(/^~(?=$|[\\/])/, () => homedir())));
  if (!unlessMissing(() => statSync(folder))?.isDirectory())
    throw new ToolError('NOT_FOUND', `No folder at ${folder}. Give a theme's full path, or a git URL.`);
  const isBareRepository = ['HEAD', 'objects', 'refs'].every((name) => existsSync(join(folder, name)));
  return isBareRepository ? { repository: pathToFileURL(folder).href } : { folder };
}

/** Clones outside the themes folder, which a web server serves and a preview must leave alone. */
async function fetchSource(
  themes: Workspace,
  origin: Origin,
  label: string,
  call: Call,
): Promise<SourceFiles> {
  if ('folder' in origin) return readSource(themes, origin.folder, label);
  const cwd = mkdtempSync(join(tmpdir(), 'sitewright-'));
  try {
    const options = [
      '--quiet',
      '--depth=1',
      '--template=',
      ...(origin.branch ? [`--branch=${origin.branch}`] : []),
    ];
    const { ok, stderr, timedOut } = await runProcess(
      'git',
      ['clone', ...options, '--', origin.repository, 'theme'],
      {
        cwd,
        call,
        env: GIT_SETTINGS,
        timeoutMs: CLONE_TIMEOUT_MS,
        keptCharacters: 1000,
      },
    );
    if (ok) return readSource(themes, join(cwd, 'theme'), label);
    const cause = timedOut ? 'It took too long.' : withoutCredentials(stderr.trim());
    throw new ToolError(
      /not found|does not appear to be/i.test(stderr) ? 'NOT_FOUND' : 'NETWORK',
      `Cannot clone ${label}. Check the URL, and that git reaches it without asking for a password. ${cause}`,
    );
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

function folderNameOf(origin: Origin): string {
  const names = ('folder' in origin ? origin.folder : unescape(origin.repository)).split(/[\\/:]/);
  return slugOf((names.findLast((name) => name && name !== '.git') ?? '').replace(/\.git$/, ''));
}

export async function planInstall(
  themes: Workspace,
  args: { source: string; theme?: string },
  planning: Planning,
): Promise<NewThemePlan> {
  const origin = originOf(args.source.trim());
  const label = withoutCredentials(args.source.trim());
  const key = args.theme ?? folderNameOf(origin);
  checkNewKey(themes, key);
  const source = await fetchSource(themes, origin, label, planning);
  return planNewTheme(themes, { key, summary: `Install ${label} as ${key}` }, source, planning);
}
