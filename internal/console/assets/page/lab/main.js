// The page in development. A production gateway serves nothing from this folder.
import { mount } from "../mount.js";
import { inspectingFetcher } from "./inspection.js";
import { Inspector } from "./inspector.js";
import { watchGateway } from "./live.js";
import { Panel, PanelIcon } from "./panel.js";
import { Reminder } from "./reminder.js";
const panel = { title: "Upstreams", icon: () => React.createElement(PanelIcon, { onMount: reopen }), content: Panel };
const closedKey = "breakwater:panelClosed";
// GraphiQL's `visiblePlugin` selects a plugin but leaves its pane hidden, so press the button.
function reopen(icon) {
    if (localStorage.getItem(closedKey) !== "true") {
        icon?.closest("button:not(.active)")?.click();
    }
}
watchGateway();
mount({
    fetcher: inspectingFetcher,
    plugins: [panel],
    onTogglePluginVisibility(visible) {
        localStorage.setItem(closedKey, String(visible !== panel));
    },
}, React.createElement(Reminder, null), React.createElement(Inspector, null));
