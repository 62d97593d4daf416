/** A text as one word of a command line, for a hint. Double quotes come first, since cmd.exe knows no others. */
export function shellWord(text: string, platform: NodeJS.Platform = process.platform): string {
  // A Windows program halves the backslashes that stand before a quote.
  if (platform === 'win32') return `"${text.replace(/\\+(?="|$)/g, '$&$&').replaceAll('"', '""')}"`;
  return /[$`"\\!]/.test(text) ? `'${text.replaceAll("'", "'\\''")}'` : `"${text}"`;
}
