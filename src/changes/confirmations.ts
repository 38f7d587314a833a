import { randomBytes } from 'node:crypto';
import { ToolError } from '../common/errors.js';
import type { PreviewReply } from './replies.js';

export const CONFIRMATION_LIFETIME_MS = 5 * 60 * 1000;

/** What a token is good for: which client asked, with which arguments, and the change that they were shown. */
export interface Binding {
  client: string;
  request: string;
  change: string;
  plannedAt: Date;
}

export interface Confirmation {
  token: string;
  expiresAt: Date;
}

export class Confirmations {
  private readonly open = new Map<string, Binding & Confirmation & { preview: PreviewReply }>();

  issue(binding: Binding, preview: PreviewReply): Confirmation {
    this.dropExpired();
    const confirmation = {
      token: randomBytes(12).toString('hex'),
      expiresAt: new Date(Date.now() + CONFIRMATION_LIFETIME_MS),
    };
    this.open.set(confirmation.token, { ...binding, ...confirmation, preview });
    return confirmation;
  }

  /** Uses up a token, and returns what it confirms. */
  redeem(token: string, client: string, request: string): Binding {
    this.dropExpired();
    const issued = this.open.get(token);
    if (issued?.client !== client) {
      throw new ToolError(
        'FORBIDDEN',
        'This confirm_token is unknown, used or expired. Call again without it for a new preview.',
      );
    }
    if (issued.request !== request) {
      throw new ToolError(
        'FORBIDDEN',
        'This confirm_token was given for other arguments. Repeat the previewed call exactly, or call without it.',
      );
    }
    this.revoke(token);
    return issued;
  }

  /** A preview that took long may be collected by another of the caller's clients than the one that asked. */
  handTo(token: string, client: string): void {
    const issued = this.open.get(token);
    if (issued) issued.client = client;
  }

  /** Returns what the token was to confirm. */
  revoke(token: string): PreviewReply | undefined {
    const issued = this.open.get(token);
    this.open.delete(token);
    return issued?.preview;
  }

  private dropExpired(): void {
    for (const [token, { expiresAt }] of this.open) {
      if (expiresAt.getTime() <= Date.now()) this.open.delete(token);
    }
  }
}
