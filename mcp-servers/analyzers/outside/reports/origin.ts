import { dirname, relative, resolve, sep } from "node:path";
import type { Change } from "../../../repo/index.js";
import { touchesFile } from "../../changed-code.js";
import type { Origin } from "./paths.js";

/** Of an imported report. A tool is mostly run where the review is, or where its report lies. */
export function originOf(reportName: string, change: Change): Origin {
  const { root } = change;
  const ranIn = root
    ? [".", dirname(reportName)].map((folder) => relative(root, resolve(folder)).replaceAll(sep, "/"))
    : [];
  return { root, ranIn, matters: (path) => touchesFile(change, path) };
}
