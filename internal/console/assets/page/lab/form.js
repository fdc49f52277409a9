import { changeFaults, live } from "./live.js";
import { useStore } from "./store.js";
const otherKinds = {
    status: "HTTP status",
    latency: "Latency",
    hang: "Hang",
    drop: "Dropped connection",
    down: "Refused connection",
    malformed: "Malformed reply",
};
/** Writes the form's fault in the gateway's vocabulary. */
function spell(form) {
    const values = Object.fromEntries(new FormData(form));
    const { target = "", kind = "", status, delay, reason, retryAfter, percent } = values;
    return [
        `${target}=${status ?? (delay ? `latency:${delay}ms` : kind)}`,
        reason && `reason=${reason}`,
        retryAfter && `retryAfter=${retryAfter}s`,
        percent && `percent=${percent}`,
    ]
        .filter(Boolean)
        .join(";");
}
function Field({ label, ...input }) {
    return (React.createElement("label", null,
        label,
        React.createElement("input", { type: "number", autoComplete: "off", ...input })));
}
export function FaultForm({ upstream }) {
    const { categories } = useStore(live);
    const [kind, setKind] = React.useState("UNAVAILABLE");
    return (React.createElement("form", { className: "lab-form", onSubmit: (event) => {
            event.preventDefault();
            const fault = spell(event.currentTarget);
            // The newest goes first, or an older failure would hide it.
            void changeFaults((all) => [fault, ...all]);
        } },
        React.createElement("label", { className: "lab-wide" },
            "Target",
            React.createElement("select", { name: "target" },
                React.createElement("option", { value: upstream.name },
                    "All of ",
                    upstream.name),
                upstream.fields.map((field) => (React.createElement("option", { key: field }, field))))),
        React.createElement("label", { className: "lab-wide" },
            "Kind",
            React.createElement("select", { name: "kind", value: kind, onChange: (event) => {
                    setKind(event.target.value);
                } },
                Object.entries(otherKinds).map(([value, label]) => (React.createElement("option", { key: value, value: value }, label))),
                React.createElement("optgroup", { label: "gRPC code" }, categories.map((category) => (React.createElement("option", { key: category }, category)))))),
        kind === "status" && React.createElement(Field, { label: "Status", name: "status", min: 300, max: 599, defaultValue: 503, required: true }),
        kind === "latency" && React.createElement(Field, { label: "Delay (ms)", name: "delay", min: 1, defaultValue: 500, required: true }),
        (kind === "status" || categories.includes(kind)) && (React.createElement(React.Fragment, null,
            React.createElement(Field, { label: "Reason", name: "reason", type: "text", pattern: "[A-Za-z][\\w.\\-]{0,62}", title: "A code such as STOCK_DOWN", placeholder: "optional" }),
            React.createElement(Field, { label: "Retry after (s)", name: "retryAfter", min: 0.001, step: "any", placeholder: "optional" }))),
        React.createElement(Field, { label: "Attempts hit (%)", name: "percent", min: 0.001, max: 100, step: "any", defaultValue: 100 }),
        React.createElement("button", { type: "submit" }, "Add fault")));
}
