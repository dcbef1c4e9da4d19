export { type BotConfig, botConfigSchema, type ForgeType, type Secret } from "./config.js";
export { type OpenRequest, openRequest } from "./one-shot.js";
export { type Service, startService } from "./service.js";
export { openWorkspace } from "./workspace.js";
