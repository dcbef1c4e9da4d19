import type { Tool } from "../../tool.js";
import type { Change } from "../types.js";
import { listFiles } from "./list-files.js";
import { readDiff } from "./read-diff.js";
import { readFile } from "./read-file.js";
import { search } from "./search.js";

export const repoTools = (change: Change): Tool[] =>
  [readDiff, readFile, listFiles, search].map((tool) => tool(change));
