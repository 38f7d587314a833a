import type { Element } from './outline.js';

export const LEAST_CONTRAST = 4.5;
const STEPS = 100;

function channelsOf(hex: string): number[] {
  const digits = hex.length === 4 ? hex.replace(/\w/g, '$&$&') : hex;
  return [1, 3, 5].map((at) => parseInt(digits.slice(at, at + 2), 16));
}

function luminance(hex: string): number {
  return channelsOf(hex).reduce((sum, channel, index) => {
    const value = channel / 255;
    const linear = value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
    return sum + [0.2126, 0.7152, 0.0722][index]! * linear;
  }, 0);
}

/** WCAG's ratio of two colours such as #777 or #1a2b3c. */
export function contrastOf(text: string, ground: string): number {
  const both = [luminance(text) + 0.05, luminance(ground) + 0.05];
  return Math.max(...both) / Math.min(...both);
}

/** The nearest shade of `text` that can be read on all of the grounds, or else on the first. */
export function readableOn(text: string, grounds: string[]): string {
  const end = contrastOf('#000', grounds[0]!) > contrastOf('#fff', grounds[0]!) ? 0 : 255;
  const shades = Array.from({ length: STEPS + 1 }, (_shade, step) => {
    const mixed = channelsOf(text).map((channel) => Math.round(channel + ((end - channel) * step) / STEPS));
    return `#${Buffer.from(mixed).toString('hex')}`;
  });
  const isReadable = (shade: string): boolean =>
    grounds.every((ground) => contrastOf(shade, ground) >= LEAST_CONTRAST);
  return shades.find(isReadable) ?? shades.at(-1)!;
}

/** Set where an element's own style gives both colours. */
export function inlineColours({
  attributes: { style = '' },
}: Element): [text: string, ground: string] | undefined {
  const text = /(?:^|;)\s*color\s*:\s*(#(?:[\da-f]{3}){1,2})\b/i.exec(style)?.[1];
  const ground = /(?:^|;)\s*background(?:-color)?\s*:\s*(#(?:[\da-f]{3}){1,2})\b/i.exec(style)?.[1];
  return text && ground ? [text, ground] : undefined;
}

/** An element's style with another colour of text. */
export function styleWithColour({ attributes: { style = '' } }: Element, colour: string): string {
  const others = style.split(';').filter((part) => part.trim() && !/^\s*color\s*:/i.test(part));
  return [`color:${colour}`, ...others].join(';');
}
