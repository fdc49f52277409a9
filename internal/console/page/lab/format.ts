export function count(n: number, noun: string): string {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

/** Keeps one decimal place, where it matters. */
export function figure(n: number): string {
  return n.toLocaleString("en", { maximumFractionDigits: n < 10 ? 1 : 0 });
}

export function duration(milliseconds: number): string {
  return milliseconds < 1000 ? `${figure(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(2)} s`;
}

export function percent(share: number): string {
  return `${(share * 100).toFixed(2)}%`;
}
