import { count } from "./format.js";
import { changeFaults, live } from "./live.js";
import { useStore } from "./store.js";

/** Stays in view while any fault stands, even with the panel closed. */
export function Reminder() {
  const { faults } = useStore(live);
  return (
    <span className={faults.length > 0 ? "lab lab-reminder" : "lab"}>
      <span role="status" title={faults.join("\n")}>
        {faults.length > 0 && `${count(faults.length, "fault")} on`}
      </span>
      {faults.length > 0 && (
        <button type="button" onClick={() => void changeFaults(() => [])}>
          Clear all
        </button>
      )}
    </span>
  );
}
