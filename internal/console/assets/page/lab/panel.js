import { live, refusal } from "./live.js";
import { useStore } from "./store.js";
import { Traffic } from "./traffic.js";
import { UpstreamCard } from "./upstream.js";
export function PanelIcon({ onMount }) {
    const { faults } = useStore(live);
    return (React.createElement("svg", { ref: onMount, viewBox: "0 0 24 24", fill: "none", stroke: "currentColor", strokeWidth: "1.5", strokeLinejoin: "round", "aria-hidden": true },
        React.createElement("path", { className: faults.length > 0 ? "lab-bolt" : undefined, d: "M14 1.5 4 13.5h7l-1 9 10-12h-7z" })));
}
export function Panel() {
    const { upstreams, outage } = useStore(live);
    const problem = useStore(refusal) ?? outage;
    return (React.createElement("section", { className: "lab lab-panel", "aria-label": "Upstreams" },
        React.createElement("h2", null, "Upstreams"),
        React.createElement("p", { className: "lab-hint" }, "A fault here affects every client of this gateway."),
        React.createElement(Traffic, null),
        problem !== undefined && (React.createElement("p", { className: "lab-alert", role: "alert" }, problem)),
        React.createElement("div", { className: outage === undefined ? undefined : "lab-outdated" }, upstreams.map((upstream) => (React.createElement(UpstreamCard, { key: upstream.name, upstream: upstream }))))));
}
