import { WRITE_MODES } from '../changes/write-mode.js';
import { LOG_LEVELS } from '../common/log.js';

export interface Setting {
  /** A `program` is a name on the PATH, or a path. */
  kind: 'text' | 'number' | 'secret' | 'folder' | 'program';
  /** Plain text, for installers and the docs alike. */
  description: string;
  /** The label in an installer's form. Without one, installers do not ask for it. */
  title?: string;
  choices?: readonly string[];
  default?: string;
}

/** Every environment variable. `setup`, the installers' manifests and the table in the docs are made from it. */
export const SETTINGS = {
  SITEWRIGHT_DIR: {
    kind: 'folder',
    title: 'Site folder',
    description: 'An Automad folder or a Krate project on this computer. Leave it empty for a running site.',
  },
  AUTOMAD_URL: {
    kind: 'text',
    title: 'Site address',
    description: "A running Automad site's home page, with its subfolder if it has one.",
  },
  AUTOMAD_USER: {
    kind: 'text',
    title: 'User',
    description: "The name or email of an account for the running site's dashboard.",
  },
  AUTOMAD_PASS: { kind: 'secret', title: 'Password', description: 'The password of that account.' },
  AUTOMAD_TOTP_SECRET: {
    kind: 'secret',
    title: 'Two-factor key',
    description: 'The base32 key of an account with two-factor sign-in.',
  },
  AUTOMAD_BASIC_AUTH: {
    kind: 'secret',
    title: 'Web server login',
    description:
      "user:password, if the web server asks for a login of its own. It is sent to the site's scheme, host and port alone.",
  },
  AUTOMAD_DASHBOARD: {
    kind: 'text',
    title: 'Dashboard path',
    description: 'The path of a renamed dashboard. Needed from beta.57 on.',
    default: '/dashboard',
  },
  AUTOMAD_MEDIA_PATH: {
    kind: 'folder',
    title: 'Upload folder',
    description:
      'The folder that uploads may be read from, and backups written to. By default the working directory, unless that is the home folder, above it, or the root folder.',
  },
  AUTOMAD_THEMES_PATH: {
    kind: 'folder',
    title: 'Themes folder',
    description: "The folder that holds the themes. By default a site folder's packages folder.",
  },
  AUTOMAD_WRITE_MODE: {
    kind: 'text',
    title: 'Write mode',
    description: 'When a change needs a confirmation. read-only holds for Krate too.',
    choices: WRITE_MODES,
    default: 'confirm-destructive',
  },
  SITEWRIGHT_CONFIRM: {
    kind: 'text',
    title: 'Confirmations',
    description:
      'token confirms in the chat, for a client that claims to show forms but answers them itself.',
    choices: ['ask', 'token'],
    default: 'ask',
  },
  AUTOMAD_MODE: {
    kind: 'text',
    description: 'docs connects to no site, and full insists on one.',
    choices: ['full', 'docs'],
  },
  AUTOMAD_TIMEOUT_MS: {
    kind: 'number',
    description: 'The time for one request to the site, reply included.',
    default: '30000',
  },
  SITEWRIGHT_REPLY_WITHIN_MS: {
    kind: 'number',
    description:
      'A call that takes longer answers "running" and goes on. Keep it below your client\'s timeout, commonly 60 s.',
    default: '45000',
  },
  AUTOMAD_STARTER_KIT_PATH: {
    kind: 'folder',
    description: 'The theme that scaffold copies. By default the bundled starter.',
  },
  KRATE_BINARY: {
    kind: 'program',
    description: "The Krate compiler. By default the project's @krate/core, then krate on the PATH.",
  },
  SITEWRIGHT_BROWSER: {
    kind: 'program',
    description:
      'The browser for screenshots. By default Chrome or Chromium on the PATH, or where its installer puts it.',
  },
  SITEWRIGHT_STATE_DIR: { kind: 'folder', description: 'Where the journals are kept, one for each site.' },
  SITEWRIGHT_HTTP_TOKEN: { kind: 'secret', description: 'Bearer tokens for --http, separated by commas.' },
  LOG_LEVEL: { kind: 'text', description: 'Logs go to stderr.', choices: LOG_LEVELS, default: 'info' },
} as const satisfies Record<string, Setting>;

export type SettingName = keyof typeof SETTINGS;

export const SETTING_ROWS = Object.entries(SETTINGS) as [SettingName, Setting][];
