const splitsPair = (text: string, index: number): boolean => /[\uDC00-\uDFFF]/.test(text.charAt(index));

/** Keeps a third from the start and the rest from the end, and says what is missing in between. */
export function clip(text: string, limit: number, where = ''): string {
  if (text.length <= limit) return text;
  let headEnd = Math.floor(limit / 3);
  let tailStart = text.length - (limit - headEnd);
  if (splitsPair(text, headEnd)) headEnd--;
  if (splitsPair(text, tailStart)) tailStart++;
  const clipped = `${text.slice(0, headEnd)}\n[${tailStart - headEnd} characters cut${where && `; the whole text is in ${where}`}]\n${text.slice(tailStart)}`;
  // A slice would keep the whole original alive.
  return structuredClone(clipped);
}
