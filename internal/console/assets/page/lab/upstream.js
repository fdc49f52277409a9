import { FaultForm } from "./form.js";
import { live } from "./live.js";
import { Rates } from "./rates.js";
import { useStore } from "./store.js";
import { Switches, targetOf } from "./switches.js";
const worstFirst = ["open", "half-open"];
function Breaker({ state }) {
    return React.createElement("span", { className: `lab-breaker lab-${state}` },
        "breaker ",
        state);
}
export function UpstreamCard({ upstream }) {
    const { name, protocol, fields, operations } = upstream;
    const { faults, history } = useStore(live);
    const own = faults.filter((fault) => [name, ...fields].includes(targetOf(fault)));
    return (React.createElement("section", { className: own.length > 0 ? "lab-card lab-faulty" : "lab-card", "aria-label": name },
        React.createElement("header", null,
            React.createElement("h3", null, name),
            React.createElement("span", { className: "lab-hint" }, protocol),
            React.createElement("span", { role: "status" },
                React.createElement("span", { className: "lab-unseen" },
                    name,
                    " "),
                React.createElement(Breaker, { state: worstFirst.find((state) => operations.some((o) => o.breaker === state)) ?? "closed" }))),
        React.createElement(Rates, { samples: history.get(name) ?? [] }),
        React.createElement(Switches, { upstream: name, faults: own }),
        React.createElement("div", { className: "lab-more" },
            React.createElement("details", null,
                React.createElement("summary", null, "Custom fault"),
                React.createElement(FaultForm, { upstream: upstream })),
            React.createElement("details", null,
                React.createElement("summary", null, "Operations"),
                React.createElement("ul", { className: "lab-operations" }, operations.map((o) => (React.createElement("li", { key: o.name },
                    React.createElement("code", null, o.name),
                    React.createElement("span", { className: "lab-hint" },
                        o.calls,
                        " made, ",
                        o.failures,
                        " failed, ",
                        o.inFlight,
                        " in flight"),
                    React.createElement(Breaker, { state: o.breaker })))))))));
}
