import * as z from 'zod';
import type { ActionGroup } from '../../actions/declare.js';
import { CONFIG_TYPES, getConfig, planCacheClear, planSetConfig } from '../features/config/config-actions.js';
import { planMailTest } from '../features/config/mail.js';
import type { AutomadSite } from '../steps/site.js';
import { readAction, writeAction } from './declare.js';

export const configTool: ActionGroup<AutomadSite> = {
  name: 'automad_config',
  description: 'System settings.',
  actions: [
    readAction({
      name: 'get',
      description: 'Values by type',
      input: {},
      run: (_args, site) => getConfig(site),
    }),
    writeAction({
      name: 'set',
      effect: 'edit',
      description: 'Changes only what is sent',
      input: {
        type: z.enum(CONFIG_TYPES).describe('Group of settings'),
        payload: z
          .record(z.string(), z.unknown())
          .optional()
          .describe('Names as in get; mail also smtpUsername, smtpPassword'),
      },
      plan: planSetConfig,
    }),
    writeAction({
      name: 'mail_test',
      effect: 'additive',
      description: 'Sends a real e-mail',
      input: { to: z.string().optional().describe("Recipient; a live site uses the account's") },
      plan: planMailTest,
    }),
    writeAction({
      name: 'cache_clear',
      effect: 'build',
      description: 'Only after edits made elsewhere',
      input: {},
      plan: (_args, site) => planCacheClear(site),
    }),
  ],
};
