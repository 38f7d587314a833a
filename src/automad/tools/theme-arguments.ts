import * as z from 'zod';

/** Arguments that several actions of automad_theme share. */
export const theme = z.string().describe('Theme folder: name or vendor/name');
export const path = z.string().describe('Path inside the theme');
export const name = z.string().describe('Name of the new theme or generated part');
