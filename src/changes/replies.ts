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
  /** In a reply that is collected after the change has been taken back. */
  undone_by?: string;
}

/** Stands in for an action's own reply after a restart, together with what its preview said. */
export interface JournalReply extends WriteReply {
  summary: string;
  undone?: string;
  affected?: string[];
  not_changed?: string[];
}

export interface RunningReply {
  state: 'running';
  /** Starts with "w" while the journal holds no change for the call. */
  change_id: string;
  done: number;
  /** Absent while it is not known. */
  total?: number;
  note?: string;
}

export const REPEATED = {
  repeated:
    'This is the reply to an identical earlier call, which had not received it. Nothing was applied twice. For a second change, call again.',
};

export type WriteOutcome =
  | { state: 'done'; reply: DryRunReply | WriteReply | object }
  | { state: 'pending'; reply: PendingReply; token: string; question: string };
