export const WRITE_MODES = ['read-only', 'staged', 'confirm-destructive', 'unrestricted'] as const;
export type WriteMode = (typeof WRITE_MODES)[number];
