import { readFileSync } from 'node:fs';
import type { Catalog } from '../actions/catalog.js';
import type { Service } from '../actions/service.js';
import { withSiteArgument } from '../actions/several-sites.js';
import { PICKER_VIEW, viewUri } from '../actions/views.js';
import { hasChangeInFlight } from '../changes/state-folder.js';
import { packagePath } from '../common/package.js';
import type { ServedSite } from '../mcp/served-site.js';
import { serveOnStdio } from '../mcp/stdio.js';
import { type CommandLine, EXIT, type ExitCode, refuse } from './command-line.js';
import { type Config, readConfig } from './config-file.js';
import { readHttpSettings } from './http-settings.js';
import { openAndRecover, stopSignal } from './open-site.js';
import { readSettings, type Settings } from './settings.js';

const READ_ONLY = 'This server is read-only, so it lists no tool that changes the site.';

const STAGED =
  'On this server no write publishes at once. Each goes to a stage, "default" unless you name one, and reads show that stage (stage:"site" shows the site). Visitors get nothing until a person confirms automad_stage release.';

const LIMITS: Partial<Record<Settings['writeMode'], string>> = {
  'read-only': ', read-only',
  staged: ', staged: writes wait for automad_stage release',
};

type Served = ServedSite & { close(): Promise<void> };

/** A write that only adds to a stage destroys nothing. */
function asStaged(catalog: Catalog): Catalog {
  const tools = catalog.tools.map((tool) =>
    catalog.stageable.includes(tool.name)
      ? { ...tool, annotations: { ...tool.annotations, destructiveHint: false } }
      : tool,
  );
  return { ...catalog, tools, instructions: `${STAGED}\n${catalog.instructions}` };
}

function catalogFor({ kind, writeMode }: Pick<Settings, 'kind' | 'writeMode'>): Catalog {
  const catalog: Catalog = JSON.parse(readFileSync(packagePath('dist', `${kind}.json`), 'utf8'));
  if (writeMode === 'staged') return asStaged(catalog);
  if (writeMode !== 'read-only') return catalog;
  // The picker changes nothing itself, but is of no use where nothing can be uploaded.
  const tools = catalog.tools.filter(
    ({ annotations, _meta }) => annotations.readOnlyHint && _meta?.ui.resourceUri !== viewUri(PICKER_VIEW),
  );
  return { ...catalog, tools, instructions: `${READ_ONLY}\n${catalog.instructions}` };
}

/** Opens the site on first use, or at once if a change was interrupted. */
export function servedSite(settings: Settings, catalog: Catalog = catalogFor(settings)): Served {
  let opened: Promise<Service> | undefined;
  const service = (): Promise<Service> => (opened ??= openAndRecover(settings));
  if (hasChangeInFlight(settings.stateFolder)) void service();
  return {
    catalog,
    confirmByToken: settings.confirmByToken,
    replyWithinMs: settings.replyWithinMs,
    service,
    close: async () => (await opened)?.close(),
  };
}

/** The tools are listed as for the site that allows the most. */
export function servedSites({ sites }: Config): Served {
  const all = [...sites].map(([name, read]) => ({ name, settings: read() }));
  const modes = all.map(({ settings }) => settings.writeMode).filter((mode) => mode !== 'read-only');
  const writeMode = modes.find((mode) => mode !== 'staged') ?? modes[0] ?? 'read-only';
  const about = all.map(({ name, settings: { source, writeMode: mode } }): [string, string] => {
    return [name, (source.type === 'live' ? source.url : 'a local folder') + (LIMITS[mode] ?? '')];
  });
  const catalog = withSiteArgument(catalogFor({ kind: 'automad', writeMode }), new Map(about));
  const several = all.map(({ name, settings }) => ({ name, ...servedSite(settings, catalog) }));
  return {
    ...several[0]!,
    several,
    async close() {
      await Promise.all(several.map((site) => site.close()));
    },
  };
}

export async function run({ dir, options }: CommandLine): Promise<ExitCode> {
  const http = options.http === undefined ? undefined : readHttpSettings(process.env, options);
  if (!http && (options.host || options['allowed-hosts']))
    refuse('--host and --allowed-hosts need --http PORT.');

  const site =
    options.config === undefined
      ? servedSite(readSettings(process.env, dir))
      : servedSites(readConfig(process.env, options.config));
  if (http) await (await import('../mcp/http.js')).serveOnHttp(site, http, stopSignal());
  else await serveOnStdio(site, stopSignal());
  await site.close();
  return EXIT.ok;
}
