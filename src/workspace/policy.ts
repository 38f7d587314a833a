import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import picomatch from 'picomatch';
import { z } from 'zod';
import { messageOf, ToolError } from '../common/errors.js';
import { unlessMissing } from '../common/files.js';

export type Access = 'read' | 'write';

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
].flat();

const patterns = z.array(z.string().min(1)).default([]);
const policySchema = z.looseObject({
  allow: patterns,
  deny: patterns,
  readOnly: patterns,
  writeRoots: patterns,
  readOnlyMode: z.boolean().default(false),
});

type Matcher = (path: string) => boolean;

/** A pattern without a slash matches a name at any depth, and every pattern covers what lies below a match. */
function matcher(globs: string[], nocase: boolean): Matcher {
  const rooted = globs.map((glob) => {
    const trimmed = glob.normalize().replace(/\/+$/, '');
    return trimmed.includes('/') ? trimmed.replace(/^\.?\//, '') : `**/${trimmed}`;
  });
  const matches = picomatch(
    rooted.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true, nobrace: true, noextglob: true, nonegate: true, nocase },
  );
  return (path) => matches(path.normalize());
}

/** Which files under a root may be read and written. Refusing rules ignore letter case; permitting ones do not. */
export class Policy {
  private readonly allowed: Matcher;
  private readonly denied: Matcher;
  private readonly sensitive: Matcher;
  private readonly readOnly: Matcher;
  private readonly writable: Matcher;

  constructor(
    private readonly file: string,
    text: string,
  ) {
    const rules = parsePolicy(file, text);
    this.allowed = matcher(rules.allow, false);
    this.denied = matcher(rules.deny, true);
    this.sensitive = matcher([...SENSITIVE, file], true);
    // An agent that could write the policy could permit itself anything.
    this.readOnly = matcher([...rules.readOnly, file, ...(rules.readOnlyMode ? ['*'] : [])], true);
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
    if (this.denied(path)) return `"deny" in ${this.file} covers it`;
    if (this.sensitive(path) && !this.allowed(path))
      return `it may hold secrets; list it under "allow" in ${this.file} to permit it`;
    if (access === 'write' && (this.readOnly(path) || !this.writable(path)))
      return `${this.file} makes it read-only`;
    return undefined;
  }
}

function parsePolicy(file: string, text: string): z.output<typeof policySchema> {
  try {
    return policySchema.parse(JSON.parse(text));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new ToolError(
      'FORBIDDEN',
      `${file} is not a valid policy, so every file is refused until a person repairs it: ${cause}`,
    );
  }
}

/** Returns the policy in force, which follows edits to its file. */
export function watchPolicy(root: string, file: string): () => Policy {
  let known: { text: string; policy: Policy } | undefined;
  return () => {
    const bytes = unlessMissing(() => readFileSync(join(root, file)));
    const text = bytes ? new TextDecoder().decode(bytes) : '{}';
    if (known?.text !== text) known = { text, policy: new Policy(file, text) };
    return known.policy;
  };
}
