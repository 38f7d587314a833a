/** Words that shape a question but name no topic. "if", "for" and "with" stay: they are keywords. */
const STOP_WORDS = new Set(
  `a about am an and any are as at be been but by can could did do does from get had has have how i in into is
  it its just me my need of on or our should so some that the their them then there these they this to want was
  we what when where which who why will would you your`.split(/\s+/),
);

const WORD = /[\p{L}\p{N}]+/gu;

/** Enough of a stemmer to make "images", "caching" and "resized" meet "image", "cache" and "resize". */
function stem(word: string): string {
  return word
    .replace(/(?<=..)ies$/, 'y')
    .replace(/(?<=..[^s])s$/, '')
    .replace(/(?<=...)(ing|ed)$/, '')
    .replace(/(?<=...)e$/, '')
    .replace(/(?<=..)(\p{L})\1$/u, '$1');
}

/** The search terms of a text. A name such as "navTree" counts as a whole and by its parts. */
export function termsOf(text: string): string[] {
  return (text.normalize('NFD').replace(/\p{M}/gu, '').match(WORD) ?? [])
    .flatMap((word) => [...new Set([word, ...word.split(/(?<=\p{Ll})(?=\p{Lu})/u)])])
    .map((word) => word.toLowerCase())
    .filter((word) => !STOP_WORDS.has(word))
    .map(stem);
}
