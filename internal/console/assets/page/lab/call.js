import { count, duration, percent } from "./format.js";
function outcomeOf({ stale, failure, attempts }) {
    if (stale) {
        return "served stale";
    }
    if (attempts.length === 0) {
        return "not sent";
    }
    return failure?.code ?? "OK";
}
/** One line of the waterfall, which opens to its attempts. */
export function CallRow({ call, total }) {
    const { attempts, failure } = call;
    const end = call.end || total;
    const place = (span) => ({
        left: percent(span.start / total),
        width: percent(((span.end || end) - span.start) / total),
    });
    return (React.createElement("details", { className: "lab-call" },
        React.createElement("summary", null,
            React.createElement("span", { className: "lab-name", title: `${call.field}, from ${call.upstream}` },
                call.field,
                " ",
                React.createElement("span", { className: "lab-hint" }, call.upstream)),
            React.createElement("span", { className: "lab-track", "aria-hidden": true },
                React.createElement("span", { className: "lab-wait", style: place(call) }),
                attempts.map((attempt, i) => (React.createElement("span", { key: i, className: `lab-bar${attempt.failure ? " lab-failed" : ""}${attempt.injected ? " lab-injected" : ""}`, style: place(attempt) })))),
            React.createElement("span", { className: failure ? "lab-outcome lab-failed" : "lab-outcome", title: outcomeOf(call) },
                attempts.length > 1 && (React.createElement(React.Fragment, null,
                    React.createElement("span", { "aria-hidden": true },
                        attempts.length,
                        "\u00D7 "),
                    React.createElement("span", { className: "lab-unseen" },
                        count(attempts.length, "attempt"),
                        ", "))),
                outcomeOf(call)),
            React.createElement("span", { className: "lab-time" }, duration(end - call.start))),
        React.createElement("div", { className: "lab-attempts" },
            React.createElement("code", null, call.operation),
            call.target && React.createElement("code", null, call.target),
            React.createElement("ol", { "aria-label": "Attempts" }, attempts.map((attempt, i) => (React.createElement(AttemptLine, { key: i, attempt: attempt })))),
            failure && failure.cause !== attempts.at(-1)?.failure?.cause && React.createElement("pre", null, failure.cause))));
}
function AttemptLine({ attempt: { start, end, failure, injected } }) {
    return (React.createElement("li", null,
        React.createElement("span", { className: failure && "lab-failed" }, end === 0 ? "Abandoned" : (failure?.code ?? "OK")),
        " ",
        React.createElement("span", { className: "lab-hint" },
            "at ",
            duration(start),
            end > 0 && `, took ${duration(end - start)}`,
            injected && `, met ${injected}`),
        failure && React.createElement("pre", null, failure.cause)));
}
