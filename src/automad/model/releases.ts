/** All that differs between releases of Automad 2.0.0, each with the beta that brought it. */
const SINCE = {
  /** The SMTP login is encoded before it becomes part of an address. */
  encodedMailLogin: 29,
  /** The setting that turns AI assistance on. */
  aiAssistance: 34,
  /** The setting that holds instructions for it. */
  aiInstructions: 40,
  /** Config files are saved so that PHP leaves "$" and backslashes alone. It came after beta.27, and by this one. */
  literalConfig: 44,
  /** An image block whose download fails is empty, and no 500. It came after beta.27, and by this one. */
  optionalImageFiles: 44,
  /** The built-in field `openGraphTitle`. */
  openGraphTitle: 48,
  /** The dashboard drops the empty keys of a block when it saves. */
  leanBlocks: 52,
  /** An image block takes a file of any name, and no longer a size such as "?300x200". */
  literalImageNames: 55,
  /** Every route wants a POST with a token, the login included. */
  postOnly: 57,
  /** Bodies are JSON; before, JSON travels in a form field. */
  jsonBodies: 58,
  /** A mail block without its texts no longer breaks the search. */
  optionalMailTexts: 59,
  /** An embed is rendered from `source`; before, from `service` and `embed`. */
  embedsFromSource: 60,
  /** Automad's own MCP server, whose route no page can have. */
  mcpServer: 60,
  /** Values in .env are taken as written, but for true and false; before, as PHP reads an INI file. */
  literalEnv: 63,
  /** Named config files are encrypted when the environment gives a key. */
  encryptedConfig: 63,
  /** An error page names the file and the line only to someone who is signed in. */
  privateErrorDetails: 64,
  /** The text of paragraphs, headers and lists is no longer entity-decoded as it is rendered. */
  undecodedText: 68,
  /** A raw block without `code` no longer fails. */
  optionalRawCode: 70,
} as const;

export type Trait = keyof typeof SINCE;

/** Alphas come before every beta, and anything else after. */
function betaOf(version: string): number {
  const [, stage, number] = /^2\.0\.0-(alpha|beta)\.(\d+)/.exec(version) ?? [];
  return stage === 'alpha' ? 0 : Number(number ?? Infinity);
}

/** A folder that holds only content has no version, and so neither has nor lacks anything for certain. */
export function has(version: string | undefined, trait: Trait): boolean {
  return !!version && betaOf(version) >= SINCE[trait];
}

export function lacks(version: string | undefined, trait: Trait): boolean {
  return !!version && betaOf(version) < SINCE[trait];
}

/** After an upgrade, a site can report its former version from a cache, so its refusal of a GET counts for more. */
export function takesJsonBodies(version: string, refusesGet: boolean): boolean {
  return refusesGet && (has(version, 'jsonBodies') || lacks(version, 'postOnly'));
}

/** The top-level names that only some releases take away from pages. */
export function routesOf(version: string | undefined): string[] {
  return lacks(version, 'mcpServer') ? [] : ['mcp'];
}
