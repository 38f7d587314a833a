import * as z from 'zod';
import type { ActionGroup } from '../../actions/declare.js';
import { CONFIG_TYPES, getConfig, planCacheClear, planSetConfig } from '../features/config/config-actions.js';
import { planMailTest } from '../features/config/mail.js';
import type { AutomadSite } from '../steps/site.js';
import { readAction, writeAction } from './declare.js';

export const configTool: ActionGroup<AutomadSite> = {
  name: 'automad_config',
  title: 'Change system settings',
  description:
    "Changes Automad's system settings, such as the cache, feed and mail. The site's name is in automad_shared.",
  actions: [
    readAction({
      name: 'get',
      description: 'Reads the system settings by type.',
      input: {},
      run: (_args, site) => getConfig(site),
    }),
    writeAction({
      name: 'set',
      effect: 'edit',
      description: 'Changes the settings that you send, and keeps the others.',
      input: {
        type: z.enum(CONFIG_TYPES).describe('Group of settings'),
        payload: z
          .record(z.string(), z.unknown())
          .optional()
          .describe('Names as in config.get; mail also takes smtpUsername, smtpPassword'),
      },
      plan: planSetConfig,
    }),
    writeAction({
      name: 'mail_test',
      effect: 'additive',
      description: 'Sends a real e-mail, to try the mail settings.',
      input: { to: z.string().optional().describe("Recipient; a live site uses the account's") },
      plan: planMailTest,
    }),
    writeAction({
      name: 'cache_clear',
      effect: 'build',
      description: 'Needed only after files were edited outside Sitewright.',
      input: {},
      plan: (_args, site) => planCacheClear(site),
    }),
  ],
};
