import { figure } from "./format.js";
import { historyLength, type Sample } from "./live.js";

/** The figures cover a few samples, so that they can be read as they change. */
const recentSamples = 3;

export function Rates({ samples }: { samples: Sample[] }) {
  const recent = samples.slice(-recentSamples);
  const calls = recent.reduce((sum, s) => sum + s.callRate, 0);
  const failures = recent.reduce((sum, s) => sum + s.failureRate, 0);
  return (
    <div className="lab-rates">
      <p>
        <b>{figure(calls / Math.max(1, recent.length))}</b> calls/s
      </p>
      <p className={failures > 0 ? "lab-failed" : undefined}>
        <b>{calls > 0 ? Math.round((100 * failures) / calls) : 0}%</b> errors
      </p>
      <Sparkline samples={samples} />
    </div>
  );
}

function Sparkline({ samples }: { samples: Sample[] }) {
  const peak = Math.max(5, ...samples.map((s) => s.callRate));
  const bars = (rate: "callRate" | "failureRate") =>
    samples.map((s, i) => `M${String(historyLength - samples.length + i)} 1v${String(-s[rate] / peak)}h.75V1z`).join("");
  return (
    <svg className="lab-sparkline" viewBox={`0 0 ${String(historyLength)} 1`} preserveAspectRatio="none" aria-hidden>
      <path d={bars("callRate")} />
      <path className="lab-failed" d={bars("failureRate")} />
    </svg>
  );
}
