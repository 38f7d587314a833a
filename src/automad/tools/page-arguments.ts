import * as z from 'zod';

/** Arguments that several actions of automad_pages share. */
export const url = z.string().describe('Page URL, such as /blog/post');
export const publish = z
  .boolean()
  .optional()
  .describe('false saves a draft. Default true, unless a draft is waiting');
export const expected_revision = z
  .string()
  .optional()
  .describe('From pages.get; refuses if the page has changed since');
export const field = z.string().optional().describe('One field, such as +main');
