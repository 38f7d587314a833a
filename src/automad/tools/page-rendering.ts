import type { Action } from '../../actions/declare.js';
import type { Reply } from '../../changes/plan.js';
import type { Call } from '../../common/call.js';
import { ToolError } from '../../common/errors.js';
import type { AutomadSite } from '../site.js';

export async function renderedPage(_args: { url: string }, _site: AutomadSite, _call: Call): Promise<Reply> {
  throw new ToolError('UNSUPPORTED', 'Rendering is not available.');
}

export const screenshotActions: Action<AutomadSite>[] = [];
