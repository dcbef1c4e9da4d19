import type { Change } from "../../repo/index.js";
import type { Tool } from "../../tool.js";
import type { Symbols } from "../types.js";
import { outlineTool } from "./outline.js";

export const symbolTools = (change: Change, symbols: Symbols): Tool[] => [outlineTool(change, symbols)];
