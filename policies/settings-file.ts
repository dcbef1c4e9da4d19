import { closest } from "fastest-levenshtein";
import { findNodeAtLocation, getNodeValue, type ParseError, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import { z } from "zod";
import { InputError, lineAt } from "../util/index.js";
import { issueText } from "../util/issues.js";

const deepest = 32;

/** Reads a JSON file that people write. Any fault becomes one line with the file, the line and the cause. */
export function parseSettings<S extends z.ZodType>(schema: S, text: string, file: string): z.output<S> {
  const fail = (offset: number, cause: string) => new InputError(`${file}:${lineAt(text, offset)}: ${cause}`);

  refuseDeepJson(text, deepest, fail);
  // The parser keeps the last of two equal keys without a word.
  const open: Set<string>[] = [];
  visit(text, {
    onObjectBegin: () => void open.push(new Set()),
    onObjectEnd: () => void open.pop(),
    onObjectProperty(key, offset) {
      if (open.at(-1)?.has(key)) throw fail(offset, `the key "${key}" is given twice`);
      open.at(-1)?.add(key);
    },
  });

  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) throw fail(errors[0].offset, `not valid JSON (${jsonCause(errors[0])})`);
  const result = schema.safeParse(tree ? structuredClone(getNodeValue(tree)) : {});
  if (result.success) return result.data;

  const { path, cause } = firstFault(schema, result.error);
  const node = tree && (findNodeAtLocation(tree, path) ?? findNodeAtLocation(tree, path.slice(0, -1)));
  throw fail(node?.offset ?? 0, cause);
}

/** The parser recurses, so this comes first: a named limit says more than a stack overflow does. */
export function refuseDeepJson(text: string, most: number, fail: (offset: number, cause: string) => Error): void {
  let depth = 0;
  const enter = (offset: number) => {
    if (++depth > most) throw fail(offset, `nested more than ${most} deep`);
  };
  const leave = () => void depth--;
  visit(text, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave });
}

/** `CommaExpected` gives "comma expected". */
export const jsonCause = ({ error }: ParseError): string =>
  printParseErrorCode(error)
    .replace(/\B[A-Z]/g, " $&")
    .toLowerCase();

/** The one thing to tell the author of a file that its schema refused, and the keys that lead to it. */
export function firstFault(schema: z.ZodType, error: z.ZodError): { path: (string | number)[]; cause: string } {
  const issues = error.issues.flatMap(inNearestForm);
  // A misspelled key also shows up as a missing one; the misspelling is the cause.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as z.core.$ZodIssue);
  const path = issue.path as (string | number)[];
  if (issue.code !== "unrecognized_keys") {
    return { path, cause: issueText(issue) };
  }
  const key = issue.keys[0] as string;
  const known = keysAt(schema, path);
  const hint = known.length ? `; the nearest valid key is "${closest(key, known)}"` : "";
  return { path: [...path, key], cause: `unknown key "${z.core.toDotPath([...path, key])}"${hint}` };
}

/** Of a value that fits none of its forms, zod says only that. The form with the fewest faults is the one that was meant. */
function inNearestForm(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  const forms = issue.code === "invalid_union" && issue.message === "Invalid input" ? issue.errors : [];
  const [nearest] = forms.toSorted((a, b) => a.length - b.length);
  return nearest?.map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] })) ?? [issue];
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
