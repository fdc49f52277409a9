import { changeFaults } from "./live.js";
// Each kind is spelt as the gateway writes it back.
const presets = [
    { label: "Down", kind: "down", meaning: "Refuse every connection" },
    { label: "Flaky", kind: "UNAVAILABLE;percent=50", meaning: "Fail half of the attempts" },
    { label: "Slow", kind: "latency:1s", meaning: "Add a second to every attempt" },
    { label: "Hang", kind: "hang", meaning: "Never answer" },
];
export function targetOf(fault) {
    return fault.slice(0, fault.indexOf("="));
}
/** One click for the common faults, and a list of the others that stand. */
export function Switches({ upstream, faults }) {
    const common = presets.map(({ kind }) => `${upstream}=${kind}`);
    const custom = faults.filter((fault) => !common.includes(fault));
    // One at a time, since the first to strike would hide the rest.
    const toggle = (fault) => changeFaults((all) => [...(all.includes(fault) ? [] : [fault]), ...all.filter((f) => !common.includes(f))]);
    return (React.createElement(React.Fragment, null,
        React.createElement("div", { className: "lab-switches", role: "group", "aria-label": `Faults for ${upstream}` }, presets.map(({ label, kind, meaning }) => (React.createElement("button", { key: kind, type: "button", title: meaning, "aria-pressed": faults.includes(`${upstream}=${kind}`), onClick: () => void toggle(`${upstream}=${kind}`) }, label)))),
        custom.length > 0 && (React.createElement("ul", { className: "lab-faults" }, custom.map((fault, i) => (React.createElement("li", { key: i },
            React.createElement("code", null, fault.split(/(?<=;)/).map((part) => (React.createElement("span", { key: part }, part)))),
            React.createElement("button", { type: "button", "aria-label": `Remove ${fault}`, onClick: (event) => {
                    // This button is about to go, and the focus would be lost with it.
                    event.currentTarget.closest("section")?.querySelector("summary")?.focus();
                    void changeFaults((all) => all.filter((f) => f !== fault));
                } }, "\u00D7"))))))));
}
