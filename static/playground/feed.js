const WORD_MS = 70;

/** Gives the text a word at a time, as a language model would.
 * @param {string} text @param {(length: number) => void} progress */
export async function* wordByWord(text, progress) {
  for (const { segment, index, isWordLike } of new Intl.Segmenter("en", { granularity: "word" }).segment(text)) {
    progress(index + segment.length);
    yield segment;
    if (isWordLike) await new Promise((resolve) => setTimeout(resolve, WORD_MS));
  }
}
