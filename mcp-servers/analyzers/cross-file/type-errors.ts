import { holdsLine, lineSpan } from "../../../policies/index.js";
import { flatMapAsync, groupBy, newMatches, unique } from "../../../util/index.js";
import { type Change, changedFile, isAddedIn, splitLines } from "../../repo/index.js";
import {
  askCompiler,
  compilerOptions,
  createSymbols,
  type Declaration,
  type Diagnostic,
  familyOf,
  moduleName,
  namesLoadedBy,
  pathsOf,
  programAround,
  Resolver,
  type Side,
  tsconfigFor,
  typedScript,
  Workspace,
} from "../../symbols/index.js";
import { missingTypesCodes } from "../ambient-types.js";
import { hunkTouching, isTouched } from "../changed-code.js";
import type { CheckContext, CheckResult, Hit } from "../types.js";
import { certainty, headerOf, labelOf } from "./judge.js";
import { rules } from "./rules.js";

const maxChecked = 200;
const maxProgramLength = 12_000_000;
const holdsScript = ({ path }: { path: string }) => familyOf(path) === "javascript";
const loadsLibrary = (text: string) => namesLoadedBy("typescript", text).some((name) => !name.startsWith("."));

/** These follow from the libraries and ambient types that a snapshot lacks: unknown modules and names, implicit `any`. */
const isNoise = (code: number) =>
  (code >= 7000 && code < 8000) ||
  [...missingTypesCodes, 2304, 2307, 2503, 2552, 2578, 2792, 2875, 2882, 18046].includes(code);

/** Ambient types add members to the standard ones, as in `import.meta.env`, `window.gtag` and Node's timers. */
const mayBeAmbient = /on type '(ImportMeta|Window\b.*|typeof globalThis|ErrorConstructor)'|'unref' does not exist/;

/** The changed files, and those that name one of them or something that the change touched in them. */
async function affectedFiles({ change, symbols }: CheckContext, workspace: Workspace): Promise<string[]> {
  const changed = change.files.filter(holdsScript);
  const words = await flatMapAsync(changed, async (file) => {
    const touched = (await symbols.outline(file.path)).filter((span) => isTouched(span, change));
    return [moduleName(file.oldPath), ...touched.map(({ qualifiedName }) => qualifiedName.replace(/\..*/, ""))];
  });
  const matches = await Promise.all(unique(words).map((word) => workspace.mentions(word)));
  const users = matches.sort((a, b) => a.length - b.length).flatMap(pathsOf);
  return unique([...changed.filter(({ status }) => status !== "deleted").map(({ path }) => path), ...users]).filter(
    (path) => typedScript.test(path),
  );
}

async function errorsIn(resolver: Resolver, paths: string[], config: string, signal?: AbortSignal) {
  const { program, complete } = await programAround(resolver, paths, maxProgramLength);
  program.options = await compilerOptions(resolver.workspace, config);
  const errors = (await askCompiler("errors", program, paths, signal)).filter(({ code }) => !isNoise(code));
  const textOf = (path: string, line: number) => splitLines(program.files.get(path) ?? "")[line - 1]?.trim();
  return { program, complete, errors: errors.map((error) => ({ ...error, text: textOf(error.path, error.line) })) };
}

const resolverAt = (change: Change, side: Side) =>
  new Resolver(new Workspace(change[side], createSymbols({ ...change, head: change[side] })));

/** The declaration that an error is about and that the change edited. An edited header counts before an edited body. */
async function causeOf({ about, path, line }: Diagnostic, { change, symbols }: CheckContext) {
  const edited = await flatMapAsync(about, async (place) => {
    const changed = changedFile(change, place.path);
    if (!changed || changed.status === "added") return [];
    const one = (await symbols.file(place.path))?.around(place.at).find(({ name, local }) => name && !local);
    const span = one?.file.spanOf(one);
    if (!one || !span || !hunkTouching(changed, span, "head")) return [];
    const holdsError = place.path === path && holdsLine(span, line);
    return holdsError ? [] : [{ one, inHeader: !!hunkTouching(changed, headerOf(one), "head") }];
  });
  return (edited.find(({ inHeader }) => inHeader) ?? edited[0])?.one;
}

/** The compiler goes from the symptom down to the reason, so the title takes its last sentence. */
function explain({ code, messages }: Diagnostic, cause: Declaration | undefined): Partial<Hit> {
  const said = messages.map((message) => message.replace(/'([^']{80})[^']{20,}'/g, "'$1…'"));
  const title = `TS${code}: ${said.at(-1)}`;
  const chain = said.length > 1 ? ` ${said.join(" ")}` : "";
  if (!cause) return { title, why: `${rules.typeError.rationale}${chain}` };
  return {
    title,
    why: `The change edits ${labelOf(cause)}, which is now \`${cause.definition.signature}\`, and this line no longer compiles.${chain}`,
    fix: `Update this use of ${labelOf(cause)}, or keep it accepting and giving what it did before.`,
    evidence: [headerOf(cause)],
  };
}

/** Errors that head has and base does not. The compiler only reads the change, so it needs no sandbox. */
export async function newTypeErrors(context: CheckContext): Promise<CheckResult> {
  const { build, change, signal } = context;
  if (!build || change.partial || !change.files.some(holdsScript)) return { hits: [] };
  const [base, head] = [resolverAt(change, "base"), resolverAt(change, "head")];
  const affected = await affectedFiles(context, head.workspace);
  const checked = affected.slice(0, maxChecked);
  const configs = await Promise.all(checked.map((path) => tsconfigFor(head.workspace, path)));

  const oldPath = (path: string) => changedFile(change, path)?.oldPath ?? path;
  const isAdded = isAddedIn(change);
  const hits: Hit[] = [];
  for (const [config, paths] of groupBy(checked, (path) => configs[checked.indexOf(path)] ?? "")) {
    const after = await errorsIn(head, paths, config, signal);
    if (!after.errors.length) continue;
    const before = await errorsIn(base, unique(after.errors.map(({ path }) => oldPath(path))), config, signal);
    const fresh = newMatches(
      after.errors,
      before.errors,
      ({ path, line }) => isAdded(path, line),
      ({ path, code, text }) => `${oldPath(path)} ${code} ${text}`,
    );
    for (const error of fresh) {
      const { path, line } = error;
      // New code that uses a library is checked without that library's types.
      const blind = isAdded(path, line) && loadsLibrary(after.program.files.get(path) ?? "");
      const said = explain(error, await causeOf(error, context));
      hits.push({
        ...lineSpan(path, line),
        rule: rules.typeError,
        ...said,
        certainty: certainty(after.complete && !blind && !error.messages.some((text) => mayBeAmbient.test(text))),
      });
    }
  }
  const left = affected.length - maxChecked;
  return {
    hits,
    notes: left > 0 ? [`TypeScript errors were not looked for in ${left} more files that may use the change.`] : [],
    unchecked: [{ paths: affected.slice(maxChecked), source: "rule", ruleId: rules.typeError.id }],
  };
}
