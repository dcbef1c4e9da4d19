export { startService } from "./service.js";
export { openWorkspace } from "./workspace.js";
