/** Runs a tool's whole work. A failure is shown as its message alone, and Ctrl-C runs the `exit` listeners. */
export async function runProgram(work: () => Promise<void>): Promise<void> {
  process.once('SIGINT', () => process.exit(130));
  try {
    await work();
  } catch (error) {
    console.error(error instanceof Error ? error.message : error);
    process.exit(1);
  }
}
