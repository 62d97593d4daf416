/** Runs a tool's whole work. A failure is shown as its message alone, and a signal runs the `exit` listeners. */
export async function runProgram(work: () => Promise<void>): Promise<void> {
  process.once('SIGINT', () => process.exit(130));
  process.once('SIGTERM', () => process.exit(143));
  try {
    await work();
  } catch (error) {
    console.error(error instanceof Error ? error.message : error);
    process.exit(1);
  }
}
