import { ToolError } from './errors.js';

const MONTHS = [
  'january',
  'february',
  'march',
  'april',
  'may',
  'june',
  'july',
  'august',
  'september',
  'october',
  'november',
  'december',
];
const TIME = /[T ,]+([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.\d+)?)? ?(Z|[+-](?:0\d|1[0-4]):?[0-5]\d)?$/i;
const LONGEST_DATE = 60;

function monthNumber(name: string): number {
  return MONTHS.findIndex((month) => name.length >= 3 && month.startsWith(name.toLowerCase())) + 1;
}

/** Every [year, month, day] that the text could mean. */
function readings(text: string): number[][] {
  const [, first = '', second = '', third = ''] =
    /^(\w+?)(?:st|nd|rd|th)?[-/., ]+(\w+?)(?:st|nd|rd|th)?[-/., ]+(\d+)$/i.exec(text) ?? [];
  if (/^\d{4}$/.test(first)) return [[Number(first), Number(second), Number(third)]];
  if (third.length !== 4) return [];
  const year = Number(third);
  if (monthNumber(first)) return [[year, monthNumber(first), Number(second)]];
  if (monthNumber(second)) return [[year, monthNumber(second), Number(first)]];
  const dayFirst = [year, Number(second), Number(first)];
  // Dots are written with the day first everywhere; slashes and hyphens are not.
  return text.includes('.') ? [dayFirst] : [dayFirst, [year, Number(first), Number(second)]];
}

function isoDay([year = 0, month = 0, day = 0]: number[]): string[] {
  const date = new Date(Date.UTC(year, month - 1, day));
  const exists =
    date.getUTCFullYear() === year && date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
  return exists ? [date.toISOString().slice(0, 10)] : [];
}

/** A date in the ISO form that Automad sorts and formats; anything it cannot parse makes the page a 500. */
export function isoDate(name: string, given: string, examples = '2027-03-31 or 2027-03-31T09:30'): string {
  const text = given.trim().slice(0, LONGEST_DATE);
  const time = TIME.exec(text);
  const days = [...new Set(readings(text.slice(0, time?.index)).flatMap(isoDay))];
  if (days.length > 1)
    throw new ToolError('VALIDATION', `${name} "${text}" could be ${days.join(' or ')}. Send one of those.`);
  if (!days[0])
    throw new ToolError('VALIDATION', `${name} "${text}" is not a date. Write it like ${examples}.`);
  if (!time) return days[0];
  const [, hour = '', minute, second = '00', zone = ''] = time;
  return `${days[0]}T${hour.padStart(2, '0')}:${minute}:${second}${zone.replace(/z/i, '+00:00').replace(/(\d\d)(\d\d)/, '$1:$2')}`;
}

const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** A date, "today", "yesterday" or a span such as "2d" before now, in milliseconds. A day starts at local midnight. */
export function momentOf(name: string, given: string): number {
  const text = given.trim().toLowerCase();
  const [, count, unit] =
    /^(\d{1,5}) ?(m|min(?:ute)?s?|h|hours?|d|days?|w|weeks?)(?: ago)?$/.exec(text) ?? [];
  if (unit) return Date.now() - Number(count) * UNIT_MS[unit.charAt(0)]!;
  if (text === 'today' || text === 'yesterday')
    return new Date().setHours(text === 'today' ? 0 : -24, 0, 0, 0);
  const date = isoDate(name, given, '2027-03-31, 2027-03-31T09:30, yesterday, 3h or 7d');
  return Date.parse(date.includes('T') ? date : `${date}T00:00`);
}
