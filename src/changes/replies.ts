/** What a dry run and a confirmation show, beside what the action adds. */
export interface PreviewReply {
  summary: string;
  /** Why the change needs a confirmation. */
  reason?: string;
  irreversible?: string;
  diff: string;
}

export interface DryRunReply extends PreviewReply {
  dry_run: true;
}

export interface PendingReply extends PreviewReply {
  allowed: 'pending';
  confirmToken: string;
  action: string;
  target: string;
  expiresAt: Date;
}

/** What the write path adds to an action's own reply. */
export interface WriteReply {
  ok?: boolean;
  /** Only ever false: there was nothing to change, and nothing is journalled. */
  changed?: false;
  change_id?: string;
  irreversible?: string;
  /** The errors of steps that followed from a batch's own. */
  unfinished?: string[];
  note?: string;
  diff?: string;
}

export type WriteOutcome =
  | { state: 'done'; reply: DryRunReply | WriteReply | object }
  | { state: 'pending'; reply: PendingReply; token: string; question: string };
