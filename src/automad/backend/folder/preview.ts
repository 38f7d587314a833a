import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import { contentTypeOf } from '../../../audit/content-types.js';
import { decoded } from '../../../audit/paths.js';
import type { Served } from '../../../audit/screenshot.js';
import type { Call } from '../../../common/call.js';
import { ToolError } from '../../../common/errors.js';
import { unlessMissing } from '../../../common/files.js';
import type { HttpReply } from '../../../common/http.js';
import { findProgram } from '../../../workspace/find-program.js';
import { textOf } from '../../model/document.js';
import type { Version, View } from '../rendering.js';
import { readConfig } from './installation.js';
import { PhpServer } from './php-server.js';
import { ROUTER } from './router.js';

/** PHP cannot fork workers on Windows. */
const WORKERS = process.platform === 'win32' ? 1 : Math.min(4, availableParallelism());
const NOT_SERVED = /(^|[\\/])\.|\.json$/i;
const CRASHED = '<title>Error: PHP crashed or hung, as it does when a template includes itself</title>';

/** The host that a folder's pages name in their canonical links. */
export function previewOrigin(root: string): string {
  const configured = URL.parse(textOf(readConfig(root)['AM_SERVER']));
  return configured?.protocol.startsWith('http') ? configured.origin : 'http://preview.localhost';
}

/** Renders a folder with its own Automad, which writes only into a temporary folder of ours. */
export class Preview {
  private readonly folder: string;
  private readonly php: string;
  private running?: Promise<PhpServer>;

  constructor(
    private readonly root: string,
    private readonly linkedInto: string[],
  ) {
    if (!existsSync(join(root, 'automad/init.php'))) {
      throw new ToolError(
        'UNSUPPORTED',
        'The folder holds content, but no Automad to render it (automad/init.php). Copy the content into an Automad install, or connect to the running site.',
      );
    }
    const php = findProgram('php');
    if (!php) {
      throw new ToolError(
        'UNSUPPORTED',
        'Rendering a folder needs PHP 8.2 or newer on the PATH, with curl, gd, mbstring and xml. Install it.',
      );
    }
    this.php = php;
    this.folder = realpathSync(mkdtempSync(join(tmpdir(), 'sitewright-preview-')));
    mkdirSync(join(this.folder, 'site/cache'), { recursive: true });
    writeFileSync(join(this.folder, 'router.php'), ROUTER);
  }

  /** Each view has a cache of its own: it sees the files as they are now, and reads them only once. */
  open(version: Version, call: Call): View {
    this.linkFolders();
    const cache = mkdtempSync(join(this.folder, 'cache-'));
    // "The site last changed in 1970", so that Automad neither scans it nor distrusts what it has just cached.
    writeFileSync(join(cache, 'site_mtime'), 'i:1;');
    const headers = { 'x-preview-cache': basename(cache), 'x-preview-draft': version === 'draft' ? '1' : '' };
    return {
      base: previewOrigin(this.root),

      page: (url) => this.get(encodeURI(url), headers, call.signal),
      serve: async ({ pathname, search }) => {
        if (!pathname.startsWith('/_api/public/')) return this.file(decoded(pathname));
        const { status, text } = await this.get(pathname + search, headers, call.signal);
        return status === 200 ? { body: text, contentType: 'application/json' } : undefined;
      },
      close: () => rmSync(cache, { recursive: true, force: true, maxRetries: 3 }),
    };
  }

  async close(): Promise<void> {
    (await this.running?.catch(() => undefined))?.end();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }

  private linkFolders(): void {
    for (const entry of readdirSync(this.root, { withFileTypes: true })) {
      const link = join(this.folder, 'site', entry.name);
      const target = join(this.root, entry.name);
      if (entry.isFile() || entry.name.startsWith('.') || existsSync(link)) continue;
      // A junction needs no privilege on Windows; elsewhere the type is ignored.
      if (unlessMissing(() => statSync(target))?.isDirectory()) symlinkSync(target, link, 'junction');
    }
  }

  private file(path: string): Served | undefined {
    const contentType = contentTypeOf(path);
    if (!contentType || NOT_SERVED.test(path)) return undefined;
    const file = join(path.startsWith('/cache/') ? join(this.folder, 'site') : this.root, path);
    const body = unlessMissing(() => readFileSync(file));
    return body && { body, contentType };
  }

  private start(workers: number): Promise<PhpServer> {
    const { root, folder } = this;
    // Automad's own fence would shut out what the links lead to.
    const fenced = readConfig(root)['AM_OPEN_BASEDIR_ENABLED'] !== false;
    return PhpServer.start({
      php: this.php,
      router: join(folder, 'router.php'),
      cwd: join(folder, 'site'),
      env: {
        PREVIEW_SITE: root,
        PREVIEW_ORIGIN: previewOrigin(root),
        PREVIEW_FENCE: fenced ? [root, folder, ...this.linkedInto].join(delimiter) : '',
        TMPDIR: folder,
      },

      workers,
    });
  }

  private async get(path: string, headers: Record<string, string>, signal: AbortSignal): Promise<HttpReply> {
    const shared = (this.running ??= this.start(WORKERS));
    try {
      return await (await shared).get(path, headers, signal);
    } catch (error) {
      signal.throwIfAborted();
      if (this.running === shared) this.running = undefined;
      if (error instanceof ToolError) throw error;
      (await shared).end();
    }
    // A crash takes other requests with it. Only a server for this one alone shows whether it is the cause.
    const alone = await this.start(1);
    try {
      return await alone.get(path, headers, signal);
    } catch {
      signal.throwIfAborted();
      return { status: 500, text: CRASHED };
    } finally {
      alone.end();
    }
  }
}
