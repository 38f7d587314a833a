import { ImageResult } from '../../actions/declare.js';
import { contentTypeOf } from '../../audit/content-types.js';
import {
  type ScreenshotFacts,
  type ScreenshotOptions,
  type Served,
  takeScreenshot,
} from '../../audit/screenshot.js';
import type { Call } from '../../common/call.js';
import { ToolError } from '../../common/errors.js';
import type { KrateProject } from '../project/project.js';
import { findRoute, noSuchRoute } from '../project/routes.js';
import { Output } from './output.js';

export interface RouteScreenshot extends ScreenshotFacts {
  route: string;
}

export async function routeScreenshot(
  args: ScreenshotOptions & { route: string },
  project: KrateProject,
  call: Call,
): Promise<ImageResult<RouteScreenshot>> {
  const found = await findRoute(project, args.route);
  if (!found) throw await noSuchRoute(project, args.route);
  const { route } = found;
  const built = await project.builtHtml(found);
  if (!built) {
    throw new ToolError(
      'NOT_FOUND',
      `${route} has no built HTML. Run build first; for a pattern, name one of its pages.`,
    );
  }
  const stale = await project.whyBuildIsStale();
  if (stale) throw new ToolError('CONFLICT', `The image would be out of date: ${stale}. Run build first.`);
  const output = new Output(project, await project.config());
  const serve = (url: URL): Served | undefined => {
    const path = output.pathOf(url) ?? '';
    const contentType = contentTypeOf(path);
    const body = contentType && output.file(path);
    return body ? { body, contentType } : undefined;
  };
  const subject = { url: output.addressOf(route), html: built.html, serve };
  const { about, image } = await takeScreenshot(
    subject,
    { ...args, browserPath: project.settings.browserPath },
    call,
  );
  return new ImageResult({ route, ...about }, image);
}
