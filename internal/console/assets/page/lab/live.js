import { getFaults, getOverview, putFaults } from "./api.js";
import { Store } from "./store.js";
export const historyLength = 30;
const pollInterval = 1000;
export const live = new Store({ upstreams: [], categories: [], faults: [], history: new Map() });
/** Why the last change of faults was refused, if it was. */
export const refusal = new Store(undefined);
// Polls and changes take turns, so that an old answer never overwrites a newer one.
let queue = Promise.resolve();
function inTurn(task) {
    const result = queue.then(task);
    queue = result.catch(() => undefined);
    return result;
}
function extend(samples, { operations }, at) {
    const calls = operations.reduce((sum, o) => sum + o.calls, 0);
    const failures = operations.reduce((sum, o) => sum + o.failures, 0);
    const last = samples.at(-1);
    // Totals fall when the gateway restarts.
    const rate = (now, before = now) => (last ? (Math.max(0, now - before) * 1000) / (at - last.at) : 0);
    const sample = { at, calls, failures, callRate: rate(calls, last?.calls), failureRate: rate(failures, last?.failures) };
    return [...samples, sample].slice(-historyLength);
}
async function poll() {
    try {
        const overview = await getOverview();
        const { history } = live.get();
        live.set({
            ...overview,
            history: new Map(overview.upstreams.map((u) => [u.name, extend(history.get(u.name) ?? [], u, performance.now())])),
        });
    }
    catch (error) {
        live.set({ ...live.get(), outage: error.message });
    }
}
/** Keeps `live` up to date for as long as the page is in view. */
export function watchGateway() {
    void (document.hidden ? Promise.resolve() : inTurn(poll)).then(() => setTimeout(watchGateway, pollInterval));
}
/** Edits the gateway's own list, which another tab or a script may have changed. Resolves to whether it worked. */
export function changeFaults(edit) {
    return inTurn(async () => {
        try {
            const { faults } = await putFaults([...new Set(edit((await getFaults()).faults))]);
            live.set({ ...live.get(), faults });
            refusal.set(undefined);
            return true;
        }
        catch (error) {
            refusal.set(error.message);
            return false;
        }
    });
}
