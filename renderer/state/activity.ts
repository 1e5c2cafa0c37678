let underWay = 0;
let settling: ReturnType<typeof setTimeout> | undefined;

/** One piece of work often starts the next, so quiet counts only once it has lasted this long. */
const QUIET_MILLISECONDS = 60;

let hasStarted = false;

function becomeIdle(): void {
  document.documentElement.dataset.idle = 'true';
  if (!hasStarted) performance.mark('usable');
  hasStarted = true;
}

/** Keeps `<html data-idle>` true only while nothing is being computed or painted. */
export function setBusy(busy: boolean): void {
  underWay += busy ? 1 : -1;
  clearTimeout(settling);
  const { dataset } = document.documentElement;
  if (dataset.idle !== 'false') dataset.idle = 'false';
  if (underWay === 0) settling = setTimeout(becomeIdle, QUIET_MILLISECONDS);
}

export function whileBusy<Value>(work: Promise<Value>): Promise<Value> {
  setBusy(true);
  return work.finally(() => setBusy(false));
}
