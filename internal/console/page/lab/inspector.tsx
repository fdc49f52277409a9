import { Causes } from "./causes.js";
import { latestInspection, type Inspection } from "./inspection.js";
import { Waterfall } from "./waterfall.js";

/** Shows, under each tab's result, how that result came about. */
export function Inspector() {
  const { tabs, activeTabIndex } = GraphiQL.React.useEditorContext();
  const { isFetching } = GraphiQL.React.useExecutionContext();
  const { id = "", response } = tabs[activeTabIndex] ?? {};
  const [byTab, setByTab] = React.useState<Partial<Record<string, Inspection>>>({});

  // GraphiQL gives a result to whichever tab is active when it arrives.
  React.useEffect(
    () =>
      latestInspection.subscribe(() => {
        setByTab((earlier) => ({ ...earlier, [id]: latestInspection.get() }));
      }),
    [id],
  );

  const inspection = byTab[id];
  if (inspection === undefined || (inspection.response !== response && !isFetching)) {
    return null;
  }
  return (
    <div className={isFetching ? "lab lab-inspector lab-outdated" : "lab lab-inspector"} aria-busy={isFetching}>
      <Waterfall inspection={inspection} />
      {inspection.errors.length > 0 && <Causes inspection={inspection} />}
    </div>
  );
}
