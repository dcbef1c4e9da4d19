import {
  type Call,
  chainEndingAt,
  type Declaration,
  documentedParameter,
  type Misfit,
  type Occurrence,
  type Parameter,
  wordsOf,
} from "../../symbols/index.js";

const unlistedObject: Parameter = { name: "", type: "", optional: false, role: "self" };

/** The lists that a call may have to fill, the likelier first: without the object, unless the call passes it. */
function readingsOf(declaration: Declaration, site?: Occurrence): [Parameter[], ...Parameter[][]] {
  const { matches, isPassed } = declaration.file.facts.objectParameter ?? {};
  const listed = declaration.parameters ?? [];
  const isUnlisted = !matches && declaration.kind === "function" && declaration.owner !== undefined;
  const object = isUnlisted ? unlistedObject : listed.find(({ role }) => role === "self");
  const without = listed.flatMap((parameter): Parameter[] => {
    if (parameter.role === "self") return [];
    const documented = documentation(declaration, parameter);
    return [
      {
        ...parameter,
        type: documented?.type ?? parameter.type,
        optional: parameter.optional || !!documented?.optional,
      },
    ];
  });
  if (!site || !object) return [without];
  const withObject: Parameter[] = [{ ...object, role: "plain" }, ...without];
  // A variable that was overlooked may hide the type, so this only ever excuses a call.
  if (site.isOnType) return [without, withObject];
  const passed = isPassed?.(chainEndingAt(site.file, site.end).at(-2), declaration);
  return !passed ? [without] : passed === "either" ? [withObject, without] : [withObject];
}

/** The parameters that a call most likely has to fill. */
export const parametersFor = (declaration: Declaration, site?: Occurrence): Parameter[] =>
  readingsOf(declaration, site)[0];

/** What a doc comment says of a parameter, where nothing else tells whether it may be left out. */
export const documentation = (declaration: Declaration, { name }: Parameter) =>
  declaration.file.facts.ignoresMissing ? documentedParameter(declaration, name) : undefined;

const positional = (parameters: Parameter[]): Parameter[] => parameters.filter(({ role }) => role === "plain");

/** The parameters that take their arguments by position. None where the call fits, but in no known way. */
export function slotsOf(declaration: Declaration, site: Occurrence): Parameter[] {
  const parameters = parametersFor(declaration, site);
  return misfitWith(parameters, site) && !misfitAt(declaration, site) ? [] : positional(parameters);
}

/** The words of each argument that is passed by position, each with a space before it. */
export const passedWords = ({ file, call }: Occurrence): string[] =>
  (call?.arguments ?? [])
    .filter(({ name, spread }) => !name && !spread)
    .map(({ start, end }) => ` ${wordsOf(file.code.slice(start, end)).join(" ")}`);

/** The name under which an argument is passed to it. */
const passedAs = ({ name }: Parameter) => name.replace(/^\$/, "");

/** Why a call does not fit some parameters; undefined when it does, or when a spread leaves that open. */
function misfit(parameters: Parameter[], call: Call, keywordsFoldIntoHash: boolean): Misfit | undefined {
  const has = (role: Parameter["role"]) => parameters.some((parameter) => parameter.role === role);
  const slots = positional(parameters);
  const folds = keywordsFoldIntoHash && !has("named") && !has("options");
  const names = call.arguments.flatMap(({ name }) => name ?? []);
  // In C# and Kotlin, a named argument that stands in its own place may be followed by unnamed ones.
  const placed = call.arguments.filter(({ spread }) => !spread).findLastIndex(({ name }) => !name) + 1;
  const given = placed + (folds && names.length ? 1 : 0);
  if (given > slots.length && !has("rest")) return { is: "surplus", takes: slots.length };
  const known = new Set(parameters.map(passedAs));
  const stranger = folds || has("options") ? undefined : names.find((name) => !known.has(name));
  if (stranger) return { is: "unknown name", name: stranger };
  if (call.arguments.some(({ spread }) => spread)) return undefined;
  const unfilled = [...slots.slice(given), ...parameters.filter(({ role }) => role === "named")];
  const parameter = unfilled.find(
    (one) => !one.optional && !names.includes(passedAs(one)) && !(call.block && one === parameters.at(-1)),
  );
  return parameter && { is: "missing", parameter };
}

function misfitWith(parameters: Parameter[], site: Occurrence): Misfit | undefined {
  const { call } = site;
  const { facts } = site.file;
  if (!call) return undefined;
  return facts.misfit ? facts.misfit(parameters, call, site) : misfit(parameters, call, !!facts.foldsNamedArguments);
}

/** Undefined too where the name is not called. */
export function misfitAt(declaration: Declaration, site: Occurrence): Misfit | undefined {
  const problems = readingsOf(declaration, site).map((parameters) => misfitWith(parameters, site));
  return problems.every(Boolean) ? problems[0] : undefined;
}

/** Whether nothing shows that a use does not fit. */
export const mayFit = (declaration: Declaration, site: Occurrence): boolean =>
  !declaration.parameters || !misfitAt(declaration, site);

/** The first position whose argument was meant for one parameter and now fills another. */
export function firstShift(before: Parameter[], after: Parameter[]): number {
  const [old, now] = [positional(before), positional(after)];
  const isIn = (list: Parameter[], name: string) =>
    name !== "" && name !== "_" && list.some((one) => one.name === name);
  return old.findIndex(({ name }, index) => {
    const taker = now[index]?.name;
    return taker !== undefined && taker !== name && (isIn(now, name) || isIn(old, taker));
  });
}

/** Whether every call that suited one declaration suits the other in the same way. */
export function accepts(successor: Declaration, gone: Declaration): boolean {
  if (!successor.parameters || !gone.parameters) return true;
  const [before, after] = [parametersFor(gone), parametersFor(successor)];
  if (before.some(({ label }, index) => label !== after[index]?.label)) return false;
  const byName = !!gone.file.facts.namedArgument;
  const kept = before.every(({ role, optional, name }, index) => {
    const now =
      role === "plain"
        ? after[index]
        : after.find((one) => one.role === role && (role !== "named" || one.name === name));
    return now?.role === role && (now.optional || !optional) && (!byName || role !== "plain" || now.name === name);
  });
  const demanded = (list: Parameter[]) =>
    list.filter(({ role, optional }) => !optional && (role === "plain" || role === "named")).length;
  return kept && demanded(after) <= demanded(before) && firstShift(before, after) < 0;
}

/** Whether two functions have as many parameters, under the same labels. */
export function takeAlike(one: Declaration, other: Declaration): boolean {
  const [own, others] = [parametersFor(one), parametersFor(other)];
  return own.length === others.length && own.every(({ label }, index) => label === others[index]?.label);
}

export const arity = (declaration: Declaration): number => parametersFor(declaration).length;
