/** Text between two marks, with each mark inside it doubled. */
export function betweenMarks(text: string, mark: string): string {
  return `${mark}${text.replaceAll(mark, mark + mark)}${mark}`;
}
