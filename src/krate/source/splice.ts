export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** The text with each stretch replaced. Of two that overlap, the one that starts first counts. */
export function spliced(text: string, splices: Splice[]): string {
  let [result, position] = ['', 0];
  for (const splice of splices.toSorted((a, b) => a.start - b.start)) {
    if (splice.start < position) continue;
    result += text.slice(position, splice.start) + splice.text;
    position = splice.end;
  }
  return result + text.slice(position);
}

/** Spaces in place of the text, so that offsets and lines stay as they are. */
export function spaces(text: string): string {
  return text.replace(/[^\r\n]/g, ' ');
}
