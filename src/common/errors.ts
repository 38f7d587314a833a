import { redact } from './secrets.js';

export type ErrorCode =
  | 'AUTH'
  | 'FORBIDDEN'
  | 'NOT_FOUND'
  | 'VALIDATION'
  | 'CONFLICT'
  | 'NETWORK'
  | 'RATE_LIMITED'
  | 'UNSUPPORTED'
  | 'UNKNOWN';

export interface ErrorBody {
  code: ErrorCode;
  message: string;
  details?: unknown;
}

/** A failure that the caller can act on: its message names the cause and the repair. */
export class ToolError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details?: unknown,
  ) {
    super(message);
  }
}

/** A write that may have happened in whole or in part, as when its reply was lost or unreadable. */
export class UncertainError extends ToolError {
  constructor(message: string, code: ErrorCode = 'NETWORK') {
    super(code, message);
  }
}

/** Someone else wrote between our read and our write, which therefore changed nothing. Planning anew may succeed. */
export class OvertakenError extends ToolError {
  constructor(subject: string) {
    super('CONFLICT', `${subject} changed while it was being edited. Read it again and repeat the change.`);
  }
}

/** A failure after some writes, whose message says how they have left the site. Nothing is in doubt. */
export class SettledError extends ToolError {}

/** The site cannot be asked anything just now, but may answer later. */
export class UnreachableError extends ToolError {}

export function errnoOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const NO_PERMISSION = 'Permission denied. Run Sitewright as a user who may read and write there.';
const SYSTEM_ERRORS: Record<string, [ErrorCode, string]> = {
  EACCES: ['FORBIDDEN', NO_PERMISSION],
  EPERM: ['FORBIDDEN', NO_PERMISSION],
  EROFS: ['FORBIDDEN', 'The folder is read-only. Make it writable and try again.'],
  ENAMETOOLONG: ['VALIDATION', 'A file name or path is too long. Choose a shorter one.'],
  ENOSPC: ['UNKNOWN', 'The disk is full. Free some space and try again.'],
  EDQUOT: ['UNKNOWN', 'The disk quota is used up. Free some space and try again.'],
};

export function describeError(error: unknown): ErrorBody {
  const message = redact(messageOf(error));
  if (error instanceof ToolError) return { code: error.code, message, details: error.details };
  const known = SYSTEM_ERRORS[errnoOf(error) ?? ''];
  return known ? { code: known[0], message: `${known[1]} (${message})` } : { code: 'UNKNOWN', message };
}
