import { getFaults, getOverview, putFaults, type Overview, type Upstream } from "./api.js";
import { Store } from "./store.js";

/** An upstream's totals at one moment, and its rates a second since the one before. */
export interface Sample {
  at: number;
  calls: number;
  failures: number;
  callRate: number;
  failureRate: number;
}

interface Live extends Overview {
  history: Map<string, Sample[]>;
  /** Why the figures are out of date, if they are. */
  outage?: string;
}

export const historyLength = 30;
const pollInterval = 1000;

export const live = new Store<Live>({ upstreams: [], categories: [], faults: [], history: new Map() });
/** Why the last change of faults was refused, if it was. */
export const refusal = new Store<string | undefined>(undefined);

// Polls and changes take turns, so that an old answer never overwrites a newer one.
let queue: Promise<unknown> = Promise.resolve();

function inTurn<T>(task: () => Promise<T>): Promise<T> {
  const result = queue.then(task);
  queue = result.catch(() => undefined);
  return result;
}

function extend(samples: Sample[], { operations }: Upstream, at: number): Sample[] {
  const calls = operations.reduce((sum, o) => sum + o.calls, 0);
  const failures = operations.reduce((sum, o) => sum + o.failures, 0);
  const last = samples.at(-1);
  // Totals fall when the gateway restarts.
  const rate = (now: number, before = now) => (last ? (Math.max(0, now - before) * 1000) / (at - last.at) : 0);
  const sample = { at, calls, failures, callRate: rate(calls, last?.calls), failureRate: rate(failures, last?.failures) };
  return [...samples, sample].slice(-historyLength);
}

async function poll(): Promise<void> {
  try {
    const overview = await getOverview();
    const { history } = live.get();
    live.set({
      ...overview,
      history: new Map(overview.upstreams.map((u) => [u.name, extend(history.get(u.name) ?? [], u, performance.now())])),
    });
  } catch (error) {
    live.set({ ...live.get(), outage: (error as Error).message });
  }
}

/** Keeps `live` up to date for as long as the page is in view. */
export function watchGateway(): void {
  void (document.hidden ? Promise.resolve() : inTurn(poll)).then(() => setTimeout(watchGateway, pollInterval));
}

/** Edits the gateway's own list, which another tab or a script may have changed. Resolves to whether it worked. */
export function changeFaults(edit: (faults: string[]) => string[]): Promise<boolean> {
  return inTurn(async () => {
    try {
      const { faults } = await putFaults([...new Set(edit((await getFaults()).faults))]);
      live.set({ ...live.get(), faults });
      refusal.set(undefined);
      return true;
    } catch (error) {
      refusal.set((error as Error).message);
      return false;
    }
  });
}
