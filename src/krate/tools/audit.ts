import * as z from 'zod';
import type { Tool } from '../../actions/declare.js';
import { screenshotArguments } from '../../audit/screenshot-arguments.js';
import type { TaskPlan } from '../../changes/plan.js';
import type { ProjectReport } from '../audit/check.js';
import type { KrateProject } from '../project/project.js';
import { readAction, taskAction } from './declare.js';
import { windowArguments } from './replies.js';

export const auditTools: Tool<KrateProject>[] = [
  taskAction({
    name: 'check',
    title: 'Check the site',
    description:
      "Build the site, then check its accessibility, SEO, performance and the project's own rules. Use it before you call work done. Findings have file and line.",
    effect: 'build',
    input: { route: z.string().optional().describe('Only this route'), ...windowArguments('findings') },
    plan: async (args, project): Promise<TaskPlan<ProjectReport>> => ({
      summary: 'Check the site',
      target: '.',
      diff: '',
      task: async (call) => (await import('../audit/check.js')).checkProject(args, project, call),
    }),
  }),
  readAction({
    name: 'screenshot',
    description: 'See a built page as an image, to judge its look. Run build first.',
    input: {
      route: z.string().describe('Route, such as /about'),
      ...screenshotArguments,
      offset: windowArguments('pixels').offset,
    },
    run: async (args, project, call) =>
      (await import('../audit/screenshot.js')).routeScreenshot(args, project, call),
  }),
];
