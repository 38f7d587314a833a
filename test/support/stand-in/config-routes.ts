import { readConfig, updateConfig } from './config-files.js';
import type { Disk } from './disk.js';
import type { Routes } from './page-routes.js';

export const ACCOUNT = { name: 'editor', email: 'editor@example.com' };
const DEFAULT_SENDER = 'noreply@127.0.0.1';
const DEFAULTS = {
  AM_CACHE_ENABLED: true,
  AM_CACHE_MONITOR_DELAY: 120,
  AM_CACHE_LIFETIME: 43200,
  AM_DEBUG_ENABLED: false,
  AM_DEBUG_BROWSER: false,
  AM_FEED_ENABLED: true,
  AM_FEED_FIELDS: '+hero, +main',
  AM_I18N_ENABLED: false,
  AM_FILE_UI_TRANSLATION: '',
  AM_AI_ASSISTANCE_ENABLED: true,
  AM_AI_ASSISTANCE_INSTRUCTIONS: '',
  AM_MCP_SERVER_ENABLED: true,
  AM_MAIL_TRANSPORT: 'sendmail',
  AM_MAIL_SMTP_SERVER: '',
  AM_MAIL_SMTP_PORT: 587,
  AM_MAIL_SMTP_USERNAME: '',
  AM_MAIL_SMTP_PASSWORD: '',
};

/** Each group is replaced whole. */
const configGroups: Record<string, (body: any) => object> = {
  cache: (body) => ({
    AM_CACHE_ENABLED: Boolean(body.cacheEnabled),
    AM_CACHE_MONITOR_DELAY: Number(body.cacheMonitorDelay ?? 0),
    AM_CACHE_LIFETIME: Number(body.cacheLifetime ?? 0),
  }),
  debug: (body) => ({
    AM_DEBUG_ENABLED: Boolean(body.debugEnabled),
    AM_DEBUG_BROWSER: Boolean(body.debugBrowser),
  }),
  feed: (body) => ({
    AM_FEED_ENABLED: Boolean(body.feedEnabled),
    AM_FEED_FIELDS: JSON.parse(body.feedFields ?? '[]').join(', '),
  }),
  i18n: (body) => ({ AM_I18N_ENABLED: Boolean(body.i18nEnabled) }),
  translation: (body) => ({ AM_FILE_UI_TRANSLATION: body.translation ?? '' }),
  aiEnabled: (body) => ({ AM_AI_ASSISTANCE_ENABLED: Boolean(body.aiAssitanceEnabled) }),
  aiInstructions: (body) => ({ AM_AI_ASSISTANCE_INSTRUCTIONS: body.aiAssitanceInstructions ?? '' }),
  mcp: (body) => ({ AM_MCP_SERVER_ENABLED: Boolean(body.mcpEnabled) }),
  sessionCookieSalt: () => ({ AM_SESSION_COOKIE_SALT: String(Math.random()) }),
};

export function systemOf(disk: Disk) {
  const config: any = { ...DEFAULTS, ...readConfig(disk.root) };
  return {
    ...(disk.beta >= 60 && { mcp: { enabled: config.AM_MCP_SERVER_ENABLED } }),
    [disk.beta >= 60 ? 'aiAssistance' : 'ai']: {
      enabled: config.AM_AI_ASSISTANCE_ENABLED,
      instructions: config.AM_AI_ASSISTANCE_INSTRUCTIONS,
    },
    cache: {
      enabled: config.AM_CACHE_ENABLED,
      lifetime: config.AM_CACHE_LIFETIME,
      monitorDelay: config.AM_CACHE_MONITOR_DELAY,
    },
    debug: { enabled: config.AM_DEBUG_ENABLED, browser: config.AM_DEBUG_BROWSER },
    feed: { enabled: config.AM_FEED_ENABLED, fields: config.AM_FEED_FIELDS.split(', ').filter(Boolean) },
    i18n: config.AM_I18N_ENABLED,
    translation: config.AM_FILE_UI_TRANSLATION,
    mail: {
      transport: config.AM_MAIL_TRANSPORT,
      from: config.AM_MAIL_FROM || DEFAULT_SENDER,
      fromDefault: DEFAULT_SENDER,
      smtpServer: config.AM_MAIL_SMTP_SERVER,
      smtpPort: config.AM_MAIL_SMTP_PORT,
      smtpUsername: config.AM_MAIL_SMTP_USERNAME,
      smtpPasswordIsSet: config.AM_MAIL_SMTP_PASSWORD !== '',
    },
    users: [ACCOUNT],
  };
}

/** A test mail goes no further than `outbox`. */
export const configRoutes = (outbox: string[]): Routes => ({
  'config/update': (body, disk) => {
    updateConfig(disk, 'config.php', configGroups[body.type]?.(body) ?? {});
    return {};
  },
  'mail-config/save': (body, disk) => {
    if (!body.transport) return {};
    updateConfig(disk, 'config.mail.php', {
      AM_MAIL_TRANSPORT: body.transport,
      AM_MAIL_FROM: body.from ?? '',
      AM_MAIL_SMTP_SERVER: body.smtpServer ?? '',
      AM_MAIL_SMTP_PORT: Number(body.smtpPort ?? 0),
      AM_MAIL_SMTP_USERNAME: body.smtpUsername ?? '',
      AM_MAIL_SMTP_PASSWORD: body.smtpPassword || (readConfig(disk.root).AM_MAIL_SMTP_PASSWORD ?? ''),
    });
    return { success: 'Saved' };
  },
  'mail-config/test': () => {
    outbox.push(ACCOUNT.email);
    return { success: `Sent to ${ACCOUNT.email}` };
  },
});
