/** Hands each item to whichever worker is free. The results keep the items' order, however the work was shared. */
export async function spreadOver<Item, Outcome>(
  workers: readonly ((item: Item) => Promise<Outcome>)[],
  items: readonly Item[],
  onProgress: (done: number) => void,
): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  const queue = items.entries();
  let done = 0;
  await Promise.all(
    workers.map(async (work) => {
      for (const [place, item] of queue) {
        outcomes[place] = await work(item);
        onProgress(++done);
      }
    }),
  );
  return outcomes;
}
