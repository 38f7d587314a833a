const secrets = new Set<string>();

/** Marks a password, cookie or token, so that no log line or error message repeats it. */
export function keepSecret(value: string | undefined): void {
  if (value) secrets.add(value);
}

export function redact(text: string): string {
  let clean = text;
  for (const secret of secrets) clean = clean.replaceAll(secret, '[redacted]');
  return clean;
}
