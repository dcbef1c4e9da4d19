import { closest } from "fastest-levenshtein";
import { findNodeAtLocation, getNodeValue, type ParseError, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import { z } from "zod";
import { InputError } from "./errors.js";

const deepest = 32;

/** Reads a JSON file that people write. Any fault becomes one line with the file, the line and the cause. */
export function parseSettings<S extends z.ZodType>(schema: S, text: string, file: string): z.output<S> {
  const fail = (offset: number, cause: string) =>
    new InputError(`${file}:${text.slice(0, offset).split("\n").length}: ${cause}`);

  // The parser recurses, and keeps the last of two equal keys without a word.
  const open: Set<string>[] = [];
  const enter = (offset: number) => {
    if (open.push(new Set()) > deepest) throw fail(offset, `nested more than ${deepest} deep`);
  };
  const leave = () => void open.pop();
  visit(text, {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onObjectProperty(key, offset) {
      if (open.at(-1)?.has(key)) throw fail(offset, `the key "${key}" is given twice`);
      open.at(-1)?.add(key);
    },
  });

  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const cause = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&");
    throw fail(errors[0].offset, `not valid JSON (${cause.toLowerCase()})`);
  }
  const result = schema.safeParse(tree ? structuredClone(getNodeValue(tree)) : {});
  if (result.success) return result.data;

  // A misspelled key also shows up as a missing one; the misspelling is the cause.
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as z.core.$ZodIssue);
  const path = issue.path as (string | number)[];
  const offsetOf = (at: typeof path) =>
    (tree && (findNodeAtLocation(tree, at) ?? findNodeAtLocation(tree, at.slice(0, -1)))?.offset) ?? 0;
  if (issue.code !== "unrecognized_keys") {
    throw fail(offsetOf(path), path.length ? `${z.core.toDotPath(path)}: ${issue.message}` : issue.message);
  }
  const key = issue.keys[0] as string;
  const known = keysAt(schema, path);
  const hint = known.length ? `; the nearest valid key is "${closest(key, known)}"` : "";
  throw fail(offsetOf([...path, key]), `unknown key "${z.core.toDotPath([...path, key])}"${hint}`);
}

interface Shape {
  properties?: Record<string, Shape>;
  items?: Shape;
  additionalProperties?: Shape;
}

function keysAt(schema: z.ZodType, path: (string | number)[]): string[] {
  let shape = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }) as Shape | undefined;
  for (const step of path) shape = shape?.properties?.[step] ?? shape?.items ?? shape?.additionalProperties;
  return Object.keys(shape?.properties ?? {}).filter((key) => key !== "$schema");
}
