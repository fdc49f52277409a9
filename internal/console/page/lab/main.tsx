// The page in development. A production gateway serves nothing from this folder.
import { mount } from "../mount.js";
import { inspectingFetcher } from "./inspection.js";
import { Inspector } from "./inspector.js";
import { watchGateway } from "./live.js";
import { Panel, PanelIcon } from "./panel.js";
import { Reminder } from "./reminder.js";

const panel = { title: "Upstreams", icon: () => <PanelIcon onMount={reopen} />, content: Panel };
const closedKey = "breakwater:panelClosed";

// GraphiQL's `visiblePlugin` selects a plugin but leaves its pane hidden, so press the button.
function reopen(icon: Element | null): void {
  if (localStorage.getItem(closedKey) !== "true") {
    icon?.closest<HTMLElement>("button:not(.active)")?.click();
  }
}

watchGateway();
mount(
  {
    fetcher: inspectingFetcher,
    plugins: [panel],
    onTogglePluginVisibility(visible) {
      localStorage.setItem(closedKey, String(visible !== panel));
    },
  },
  <Reminder />,
  <Inspector />,
);
