import { CallRow } from "./call.js";
import { count, duration } from "./format.js";
import { Paged } from "./paged.js";
const isTroubled = (call) => [call, ...call.attempts].some((span) => span.failure !== undefined);
export function Waterfall({ inspection }) {
    const { calls, serial } = inspection;
    const [onlyTroubled, setOnlyTroubled] = React.useState(false);
    const troubled = calls.filter(isTroubled);
    const canFilter = troubled.length > 0 && troubled.length < calls.length;
    const attempts = calls.reduce((sum, call) => sum + call.attempts.length, 0);
    return (React.createElement("details", { className: "lab-waterfall", open: true },
        React.createElement("summary", null,
            React.createElement("b", null, "Waterfall"),
            React.createElement("span", { className: "lab-hint" },
                count(calls.length, "call"),
                ", ",
                count(attempts, "attempt"),
                ", ",
                duration(inspection.duration))),
        canFilter && (React.createElement("label", { className: "lab-filter lab-hint" },
            React.createElement("input", { type: "checkbox", checked: onlyTroubled, onChange: (event) => {
                    setOnlyTroubled(event.target.checked);
                } }),
            "Failures only")),
        React.createElement(Paged, { key: serial, label: "Calls", items: canFilter && onlyTroubled ? troubled : calls, row: (call) => React.createElement(CallRow, { key: calls.indexOf(call), call: call, total: inspection.duration }) })));
}
