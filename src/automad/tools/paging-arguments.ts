import * as z from 'zod';

export const paging = {
  limit: z.number().int().min(1).optional().describe('Most rows'),
  offset: z.number().int().min(0).optional().describe('"next" of the last reply'),
};
