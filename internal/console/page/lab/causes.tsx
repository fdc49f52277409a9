import { count } from "./format.js";
import type { Inspection } from "./inspection.js";
import { Paged } from "./paged.js";

interface Group {
  code?: string;
  cause: string;
  paths: string[];
}

const pathsInView = 3;

/** An outage gives many errors one cause, which is shown once. */
function groupErrors({ errors, causes }: Inspection): Group[] {
  const groups = new Map<string, Group>();
  errors.forEach(({ path, extensions }, i) => {
    const first: Group = { code: extensions?.code, cause: causes[i] ?? "", paths: [] };
    const key = JSON.stringify(first);
    const group = groups.get(key) ?? first;
    group.paths.push(path?.join(".") ?? "the request");
    groups.set(key, group);
  });
  return [...groups.values()];
}

function Cause({ code, cause, paths }: Group) {
  const rest = paths.slice(pathsInView);
  return (
    <div className="lab-cause">
      <b className="lab-failed">{code}</b> <span className="lab-hint">{paths.slice(0, pathsInView).join(", ")}</span>
      {rest.length > 0 && (
        <details className="lab-hint">
          <summary>and {rest.length} more</summary>
          {rest.join(", ")}
        </details>
      )}
      <pre>{cause || "There is nothing beyond the error's own message."}</pre>
    </div>
  );
}

export function Causes({ inspection }: { inspection: Inspection }) {
  return (
    <details className="lab-causes" open>
      <summary>
        <b>Private causes</b>
        <span className="lab-hint">{count(inspection.errors.length, "error")}</span>
      </summary>
      <Paged key={inspection.serial} label="Causes" items={groupErrors(inspection)} row={(group) => <Cause {...group} />} />
    </details>
  );
}
