import { REPLY_CHARACTERS } from '../../common/paging.js';

/** Tells, value by value, whether one reply has room for it. Nothing is cut, because cut text would be written back. */
export function fitting(): (value: unknown) => boolean {
  let room = REPLY_CHARACTERS;
  return (value) => {
    const size = JSON.stringify(value ?? '').length;
    if (size > room) return false;
    room -= size;
    return true;
  };
}
