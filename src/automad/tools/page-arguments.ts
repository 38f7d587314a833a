import * as z from 'zod';

/** Arguments that several actions of automad_pages share. */
export const url = z.string().describe('Page URL, such as /blog/post');
export const publish = z.boolean().optional().describe('Default true, unless a draft is waiting');
export const expected_revision = z.string().optional().describe('From get; refuses if the page has changed');
export const field = z.string().optional().describe('One field, such as +main');
