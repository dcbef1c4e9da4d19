import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

/** The parser that knows the line of every node. It is slow to load, and most reviews meet no YAML of the user's. */
export const yamlLibrary = (): typeof import("yaml") => require("yaml");
