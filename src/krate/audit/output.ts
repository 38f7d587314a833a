import { posix } from 'node:path';
import { pathBelow, withoutTrailingSlash } from '../../audit/paths.js';
import { ToolError } from '../../common/errors.js';
import type { KrateProject } from '../project/project.js';
import type { KrateConfig } from '../config/config.js';

/** The built site, as a web server would offer it. */
export class Output {
  /** The URL of the site's root, without a trailing slash. */
  readonly base: string;

  constructor(
    private readonly project: KrateProject,
    private readonly config: KrateConfig,
  ) {
    this.base = (config.origin ?? 'http://preview.localhost') + config.basePath;
  }

  /** A route is a folder with an index.html, so that is where its relative links start. */
  addressOf(route: string): string {
    return `${this.base}${encodeURI(route)}/`.replace(/\/\/$/, '/');
  }

  pathOf(url: URL): string | undefined {
    const path = pathBelow(this.base, url);
    return path && withoutTrailingSlash(path).normalize();
  }

  /** Undefined for a file that is missing, too large, or hidden by the policy. */
  file(path: string): Buffer | undefined {
    try {
      return this.project.workspace.readIfThere(posix.join(this.config.outDir, posix.join('/', path)));
    } catch (error) {
      if (error instanceof ToolError) return undefined;
      throw error;
    }
  }

  page(route: string): Buffer | undefined {
    return this.file(`${route}/index.html`);
  }
}
