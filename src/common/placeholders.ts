// What replies leave for the caller to write, and how to know it when it comes back unwritten.

/** In the Markdown that an upload offers. */
export const ALT_PLACEHOLDER = 'alt text';

/** A fix's placeholder starts like a description, which a programmer's TODO(name) does not. */
const TODO = /TODO\((?:an?|the|what|this,|one of|(?:width|height) in) [^()]{0,200}\)?/g;

export function todosIn(value: unknown): string[] {
  return JSON.stringify(value).match(TODO) ?? [];
}
