import * as z from 'zod';

export const screenshotArguments = {
  device: z.enum(['desktop', 'mobile']).optional().describe('Default desktop'),
  scheme: z.enum(['light', 'dark']).optional().describe('Default light'),
};
