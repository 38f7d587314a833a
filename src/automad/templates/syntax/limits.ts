/** In characters, for a template and for a theme's JSON files. */
export const LARGEST_TEMPLATE = 1_000_000;
export const DEEPEST_BLOCK = 100;
export const DEEPEST_VARIABLE = 20;
/** Parsing stops after this many syntax errors in one file. */
export const MOST_SYNTAX_PROBLEMS = 100;
export const MOST_THEME_FILES = 1000;
export const LARGEST_THEME = 8_000_000;
