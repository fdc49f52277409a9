import { figure } from "./format.js";
import { historyLength } from "./live.js";
/** The figures cover a few samples, so that they can be read as they change. */
const recentSamples = 3;
export function Rates({ samples }) {
    const recent = samples.slice(-recentSamples);
    const calls = recent.reduce((sum, s) => sum + s.callRate, 0);
    const failures = recent.reduce((sum, s) => sum + s.failureRate, 0);
    return (React.createElement("div", { className: "lab-rates" },
        React.createElement("p", null,
            React.createElement("b", null, figure(calls / Math.max(1, recent.length))),
            " calls/s"),
        React.createElement("p", { className: failures > 0 ? "lab-failed" : undefined },
            React.createElement("b", null,
                calls > 0 ? Math.round((100 * failures) / calls) : 0,
                "%"),
            " errors"),
        React.createElement(Sparkline, { samples: samples })));
}
function Sparkline({ samples }) {
    const peak = Math.max(5, ...samples.map((s) => s.callRate));
    const bars = (rate) => samples.map((s, i) => `M${String(historyLength - samples.length + i)} 1v${String(-s[rate] / peak)}h.75V1z`).join("");
    return (React.createElement("svg", { className: "lab-sparkline", viewBox: `0 0 ${String(historyLength)} 1`, preserveAspectRatio: "none", "aria-hidden": true },
        React.createElement("path", { d: bars("callRate") }),
        React.createElement("path", { className: "lab-failed", d: bars("failureRate") })));
}
