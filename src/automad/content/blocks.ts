/** One block of a `+field`. Keys and types that we do not know are kept as they are. */
export interface Block {
  id?: string;
  type: string;
  data: Record<string, unknown>;
  tunes?: unknown;
}

export interface BlockField {
  blocks: Block[];
}
