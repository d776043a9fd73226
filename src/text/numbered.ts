/** How far `numbered` indents the lines after an item's first. */
export const hangingIndent = (marker: string): number => Math.max(4, marker.length);

export const numbered = (items: string[]): string =>
  items
    .map((item, index) => {
      const marker = `${index + 1}. `;
      return marker + item.replaceAll('\n', `\n${' '.repeat(hangingIndent(marker))}`);
    })
    .join('\n');
