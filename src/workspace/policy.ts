import { readFileSync, realpathSync, statSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import picomatch from 'picomatch';
import * as z from 'zod';
import { messageOf, ToolError } from '../common/errors.js';
import { unlessMissing } from '../common/files.js';
import { didYouMean } from '../common/near-matches.js';

export type Access = 'read' | 'write';

const REMEMBERED_PATHS = 100_000;

const SENSITIVE = [
  ['.env', '.env.*', '*.env', '.envrc', '.dev.vars'],
  [
    '*.pem',
    '*.key',
    '*.p8',
    '*.p12',
    '*.pfx',
    '*.jks',
    '*.keystore',
    'id_rsa',
    'id_ed25519',
    'id_ecdsa',
    'id_dsa',
  ],
  ['.git', '.ssh', '.aws', '.docker', '*.npmrc', '*.pypirc', '*.netrc'],
  ['auth.json', 'credentials.json', 'service-account*.json'],
  // Krate keeps logs there, and copies of every entry, the denied ones too.
  ['.krate'],
].flat();
const BUILD_MANIFEST = /\/\.krate\/manifest\.json$/;

const patterns = z.array(z.string().min(1)).default([]);
const policySchema = z.looseObject({
  allow: patterns,
  deny: patterns,
  readOnly: patterns,
  writeRoots: patterns,
  redact: z.array(z.string()).default([]),
  readOnlyMode: z.boolean().default(false),
});

/** Notes, and the keys of Krate 0.5 that name no files. */
const IGNORED_KEY = /^([$_/#]|(allowTasks|allowedHosts|auditLog|rateLimit)$)/;

type Matcher = (path: string) => boolean;

/** Folders such as "(shop)" are common in routes, so what picomatch would read as a regex stays literal. */
export function literalGroups(glob: string): string {
  return glob.replace(/(?<!\\)[()|"]/g, '\\$&');
}

/** What else the author of a pattern may have meant: no spaces around it, or Windows' separators. */
function readingsOf(glob: string): string[] {
  return [...new Set([glob, glob.trim() || glob, glob.includes('/') ? glob : glob.replaceAll('\\', '/')])];
}

/**
 * A pattern without a slash matches a name at any depth, and every pattern covers what lies below a match.
 * A rule that `refuses` is read widely, because one that missed would leave a file open without a word.
 */
function matcher(globs: string[], refuses: boolean): Matcher {
  if (globs.length === 0) return () => false;
  const options = { dot: true, noextglob: true, nonegate: true, posix: true };
  const sources = (refuses ? globs.flatMap(readingsOf) : globs).flatMap((glob) => {
    const trimmed = literalGroups(glob.normalize().replace(/\/+$/, ''));
    const rooted = trimmed.includes('/') ? trimmed.replace(/^(\.?\/)+/, '') : `**/${trimmed}`;
    const forms = /^\.?$/.test(rooted) ? ['**'] : [rooted, `${rooted}/**`];
    const braceModes = refuses && /\{.*,.*\}/.test(glob) ? [true, false] : [true];
    return braceModes.flatMap((nobrace) =>
      forms.map((form) => picomatch.makeRe(form, { ...options, nobrace }).source),
    );
  });
  const pattern = new RegExp(sources.join('|'), refuses ? 'is' : 's');
  return (path) => pattern.test(path.normalize());
}

/** Which files under a root may be read and written. Refusing rules ignore letter case; permitting ones do not. */
export class Policy {
  /** Values that no reply may show. */
  readonly redact: string[];
  private readonly allowed: Matcher;
  private readonly denied: Matcher;
  private readonly sensitive: Matcher;
  private readonly readOnly: Matcher;
  private readonly writable: Matcher;
  private readonly generated: Matcher;
  /** Listings ask about the same thousands of paths on every call. */
  private readonly readRefusals = new Map<string, string | undefined>();

  /** `realFile` differs from `file` when the policy is reached through a link. */
  constructor(
    private readonly file: string,
    realFile: string,
    text: string,
    generated: string[],
  ) {
    const rules = parsePolicy(file, text);
    this.redact = rules.redact;
    this.allowed = matcher(rules.allow, false);
    this.denied = matcher(rules.deny, true);
    this.sensitive = matcher([...SENSITIVE, file], true);
    this.generated = matcher(generated, true);
    // An agent that could write the policy could permit itself anything.
    this.readOnly = matcher(
      [...rules.readOnly, file, `/${realFile}`, ...(rules.readOnlyMode ? ['*'] : [])],
      true,
    );
    this.writable =
      rules.writeRoots.length > 0
        ? matcher(
            rules.writeRoots.map((root) => `./${root}`),
            false,
          )
        : () => true;
  }

  /** Why the path is off limits, or undefined when it is not. */
  refusal(path: string, access: Access): string | undefined {
    if (this.readRefusals.size > REMEMBERED_PATHS) this.readRefusals.clear();
    if (!this.readRefusals.has(path)) this.readRefusals.set(path, this.readRefusal(path));
    return this.readRefusals.get(path) ?? (access === 'write' ? this.writeRefusal(path) : undefined);
  }

  private readRefusal(path: string): string | undefined {
    if (this.denied(path)) return `"deny" in ${this.file} covers it`;
    if (this.sensitive(path.replace(BUILD_MANIFEST, '')) && !this.allowed(path))
      return `it may hold secrets; list it under "allow" in ${this.file} to permit it`;
    return undefined;
  }

  private writeRefusal(path: string): string | undefined {
    if (this.readOnly(path) || !this.writable(path)) return `${this.file} makes it read-only`;
    if (this.generated(path) && !this.allowed(path))
      return `it is generated, so edit its source, or list it under "allow" in ${this.file}`;
    return undefined;
  }
}

/** A rule under a wrong name would protect nothing. */
function refuseUnknownRules(rules: Record<string, unknown>): void {
  const known = Object.keys(policySchema.shape);
  for (const [key, value] of Object.entries(rules)) {
    if (known.includes(key) || IGNORED_KEY.test(key)) continue;
    const hint = didYouMean(key, known);
    if (hint || typeof value === 'object')
      throw new Error(`"${key}" is no rule.${hint || ` Use ${known.join(', ')}.`}`);
  }
}

function parsePolicy(file: string, text: string): z.output<typeof policySchema> {
  try {
    const rules = policySchema.parse(JSON.parse(text));
    refuseUnknownRules(rules);
    return rules;
  } catch (error) {
    // V8 quotes the text around a fault, which may be a value to redact.
    const cause =
      error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error).replace(/, (\.\.\.)?".*/s, '');
    throw new ToolError(
      'FORBIDDEN',
      `${file} is not a valid policy, so every file is refused until a person repairs it: ${cause}`,
    );
  }
}

/** Returns the policy in force, which follows edits to its file. */
export function watchPolicy(root: string, file: string, generated: string[]): () => Policy {
  const path = join(root, file);
  let known: { text: string; realFile: string; policy: Policy } | undefined;
  return () => {
    const real = unlessMissing(() => statSync(path, { throwIfNoEntry: false }) && realpathSync.native(path));
    const text = real ? new TextDecoder().decode(readFileSync(real)) : '{}';
    const realFile = real ? relative(root, real).replaceAll(sep, '/') : file;
    if (known?.text !== text || known.realFile !== realFile)
      known = { text, realFile, policy: new Policy(file, realFile, text, generated) };
    return known.policy;
  };
}
