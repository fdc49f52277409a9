import { CallRow } from "./call.js";
import { count, duration } from "./format.js";
import type { Call, Inspection } from "./inspection.js";
import { Paged } from "./paged.js";

const isTroubled = (call: Call) => [call, ...call.attempts].some((span) => span.failure !== undefined);

export function Waterfall({ inspection }: { inspection: Inspection }) {
  const { calls, serial } = inspection;
  const [onlyTroubled, setOnlyTroubled] = React.useState(false);
  const troubled = calls.filter(isTroubled);
  const canFilter = troubled.length > 0 && troubled.length < calls.length;
  const attempts = calls.reduce((sum, call) => sum + call.attempts.length, 0);
  return (
    <details className="lab-waterfall" open>
      <summary>
        <b>Waterfall</b>
        <span className="lab-hint">
          {count(calls.length, "call")}, {count(attempts, "attempt")}, {duration(inspection.duration)}
        </span>
      </summary>
      {canFilter && (
        <label className="lab-filter lab-hint">
          <input
            type="checkbox"
            checked={onlyTroubled}
            onChange={(event) => {
              setOnlyTroubled(event.target.checked);
            }}
          />
          Failures only
        </label>
      )}
      <Paged
        key={serial}
        label="Calls"
        items={canFilter && onlyTroubled ? troubled : calls}
        row={(call) => <CallRow key={calls.indexOf(call)} call={call} total={inspection.duration} />}
      />
    </details>
  );
}
