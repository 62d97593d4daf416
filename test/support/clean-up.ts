const chores: (() => unknown)[] = [];

/** Runs `chore` once every test of the current file is over. */
export function afterThisFile(chore: () => unknown): void {
  chores.push(chore);
}

export async function cleanUp(): Promise<void> {
  for (const chore of chores.splice(0).reverse()) await chore();
}
