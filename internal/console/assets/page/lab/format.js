export function count(n, noun) {
    return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}
/** Keeps one decimal place, where it matters. */
export function figure(n) {
    return n.toLocaleString("en", { maximumFractionDigits: n < 10 ? 1 : 0 });
}
export function duration(milliseconds) {
    return milliseconds < 1000 ? `${figure(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(2)} s`;
}
export function percent(share) {
    return `${(share * 100).toFixed(2)}%`;
}
