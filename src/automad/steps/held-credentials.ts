import { createHmac, randomBytes } from 'node:crypto';
import { keepSecret } from '../../common/secrets.js';
import type { Credentials } from '../backend/config.js';

const MOST_HELD = 100;
/** It never leaves this process, so a ticket in the journal cannot be tried against guessed passwords. */
const KEY = randomBytes(32);
const held = new Map<string, Credentials>();

/** Steps are journalled, so they carry a ticket for credentials that stay in memory. Equal ones get the same ticket. */
export function holdCredentials(credentials: Credentials): string {
  keepSecret(credentials['smtpPassword']);
  const ticket = createHmac('sha256', KEY).update(JSON.stringify(credentials)).digest('hex');
  held.delete(ticket);
  held.set(ticket, credentials);
  if (held.size > MOST_HELD) held.delete(held.keys().next().value!);
  return ticket;
}

/** Undefined after a restart. */
export function heldCredentials(ticket: string): Credentials | undefined {
  return held.get(ticket);
}
