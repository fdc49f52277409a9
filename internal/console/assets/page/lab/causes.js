import { count } from "./format.js";
import { Paged } from "./paged.js";
const pathsInView = 3;
/** An outage gives many errors one cause, which is shown once. */
function groupErrors({ errors, causes }) {
    const groups = new Map();
    errors.forEach(({ path, extensions }, i) => {
        const first = { code: extensions?.code, cause: causes[i] ?? "", paths: [] };
        const key = JSON.stringify(first);
        const group = groups.get(key) ?? first;
        group.paths.push(path?.join(".") ?? "the request");
        groups.set(key, group);
    });
    return [...groups.values()];
}
function Cause({ code, cause, paths }) {
    const rest = paths.slice(pathsInView);
    return (React.createElement("div", { className: "lab-cause" },
        React.createElement("b", { className: "lab-failed" }, code),
        " ",
        React.createElement("span", { className: "lab-hint" }, paths.slice(0, pathsInView).join(", ")),
        rest.length > 0 && (React.createElement("details", { className: "lab-hint" },
            React.createElement("summary", null,
                "and ",
                rest.length,
                " more"),
            rest.join(", "))),
        React.createElement("pre", null, cause || "There is nothing beyond the error's own message.")));
}
export function Causes({ inspection }) {
    return (React.createElement("details", { className: "lab-causes", open: true },
        React.createElement("summary", null,
            React.createElement("b", null, "Private causes"),
            React.createElement("span", { className: "lab-hint" }, count(inspection.errors.length, "error"))),
        React.createElement(Paged, { key: inspection.serial, label: "Causes", items: groupErrors(inspection), row: (group) => React.createElement(Cause, { ...group }) })));
}
