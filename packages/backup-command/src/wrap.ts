/** A label with a text beside it, broken at spaces to fit `columns`. A word that is too long stays whole. */
export function wrapBeside(label: string, text: string, columns: number): string[] {
  const [first, ...words] = text.split(' ');
  const lines = [label + first];
  for (const word of words) {
    const longer = `${lines[lines.length - 1]} ${word}`;
    if (longer.length <= columns) lines[lines.length - 1] = longer;
    else lines.push(' '.repeat(label.length) + word);
  }
  return lines;
}
