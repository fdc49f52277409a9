import { count } from "./format.js";
import { changeFaults, live } from "./live.js";
import { useStore } from "./store.js";
/** Stays in view while any fault stands, even with the panel closed. */
export function Reminder() {
    const { faults } = useStore(live);
    return (React.createElement("span", { className: faults.length > 0 ? "lab lab-reminder" : "lab" },
        React.createElement("span", { role: "status", title: faults.join("\n") }, faults.length > 0 && `${count(faults.length, "fault")} on`),
        faults.length > 0 && (React.createElement("button", { type: "button", onClick: () => void changeFaults(() => []) }, "Clear all"))));
}
