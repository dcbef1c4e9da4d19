import { lineSpan, type Span } from "../../../policies/index.js";
import { plural } from "../../../util/index.js";
import {
  type Call,
  type Declaration,
  isLeftover,
  type Misfit,
  type Occurrence,
  simpleTypeName,
  wordsOf,
} from "../../symbols/index.js";
import type { Hit } from "../types.js";
import { documentation, firstShift, misfitAt, parametersFor, passedWords, slotsOf } from "./fit.js";
import { rules } from "./rules.js";

export interface Case {
  site: Occurrence;
  gone: Declaration;
  /** What the name can mean in head. */
  live: Declaration[];
  /** The site is known to refer to `gone`, and nothing out of view can stand in for it. */
  sure: boolean;
  /** The change wrote or edited the call. */
  edited: boolean;
}

export const headerOf = (one: Declaration): Span => {
  const span = one.file.spanOf({ start: one.nameAt, end: Math.max(one.headerEnd, one.nameAt + 1) });
  return {
    ...span,
    toLine: Math.min(
      one.file.code[one.headerEnd - 1] === "\n" || one.kind !== "function" ? span.fromLine : span.toLine,
      span.fromLine + 11,
    ),
  };
};

export const labelOf = (one: Declaration): string => `\`${one.isConstructor ? one.owner : one.qualifiedName}\``;

export const lineOf = ({ file, line }: Pick<Occurrence, "file" | "line">): Span => lineSpan(file.path, line);

export const certainty = (sure: boolean) => (sure ? ("certain" as const) : ("lead" as const));

/** What is wrong at a site that refers to something the change removed or altered, if anything is. */
export function judge(subject: Case): Hit | undefined {
  const { site, gone, live, sure } = subject;
  const { call } = site;
  if (!live.length) {
    if (gone.kind === "function" && misfitAt(gone, site)) return undefined;
    const title = `${labelOf(gone)} is still used here, but the change removes it`;
    return {
      ...lineOf(site),
      rule: rules.missingSymbol,
      title,
      certainty: certainty(sure),
      evidence: [headerOf(gone)],
    };
  }
  if (!call || !gone.parameters || misfitAt(gone, site) || live.some(({ parameters }) => !parameters)) return undefined;
  const fitting = live.filter((one) => !misfitAt(one, site));
  if (fitting.length) return shifted(subject, fitting);
  const successor = closestTo(gone, live);
  const problem = misfitAt(successor, site) as Misfit;
  return {
    ...lineOf(site),
    rule: rules.brokenCall,
    title: `This call ${describe(problem, labelOf(gone), call)}`,
    why: `The change turns \`${gone.definition.signature}\` into \`${successor.definition.signature}\`, and this call is still written for the old form.`,
    certainty: certainty(sure && fails(problem, gone, successor, site)),
    evidence: [headerOf(successor), headerOf(gone)],
  };
}

function closestTo(gone: Declaration, live: Declaration[]): Declaration {
  const shared = (one: Declaration) =>
    one.parameters?.filter(({ name }) => gone.parameters?.some((old) => old.name === name)).length ?? 0;
  const score = (one: Declaration) =>
    (one.file.path === gone.file.path ? 100 : 0) + shared(one) - Math.abs(one.line - gone.line) / 1000;
  return live.reduce((best, one) => (score(one) > score(best) ? one : best));
}

/** `isChanged`: the parameters were others before the change. */
export function describe(problem: Misfit, label: string, call: Call, isChanged = true): string {
  const [now, not] = isChanged ? ["now ", "no longer takes"] : ["", "does not take"];
  if (problem.is === "unknown name") return `passes \`${problem.name}\`, which ${label} ${not}`;
  if (problem.is === "missing") {
    const name = problem.parameter.label || problem.parameter.name;
    return `lacks ${name ? `the argument \`${name}\`` : "an argument"} that ${label} ${now}needs`;
  }
  if (problem.is === "surplus") {
    // A block is one too many only where the brackets hold no surplus.
    const count = Math.max(call.arguments.length, problem.takes + 1);
    return `passes ${plural(count, "argument")}, but ${label} ${now}takes ${problem.takes}`;
  }
  return `passes \`${problem.name}\` in another place than ${label} ${now}takes it`;
}

/** Whether a misfit is sure to go wrong. Some languages let a call leave arguments out, or drop surplus ones. */
function fails(problem: Misfit, gone: Declaration, successor: Declaration, site: Occurrence): boolean {
  const { facts } = successor.file;
  if (facts.plainDecorators && gone.decorators.join() !== successor.decorators.join()) return false;
  // A decorator may supply what the call leaves out.
  if (problem.is === "missing" && successor.isWrapped) return false;
  if (problem.is === "missing") return !facts.ignoresMissing || !!documentation(successor, problem.parameter);
  // Callers go by a variable's own type, which may still have a parameter that its function leaves out.
  if (/\b(const|let)\s+$/.test(successor.prefix) && facts.hidesParameters(successor)) return false;
  if (!facts.ignoresSurplus) return true;
  const [before, after] = [parametersFor(gone, site), parametersFor(successor, site)];
  const readsAll = facts.readsAllArguments?.test(successor.file.code.slice(successor.start, successor.end));
  const typed = before.some((one) => documentation(gone, one));
  return !readsAll && (problem.is === "unknown name" || typed || firstShift(before, after) >= 0);
}

const plainType = (type: string) => type.replace(/\b(final|const|mut)\b|[\s&?]/g, "");

/** The call still has the right count, but its arguments were written for another order. */
function shifted({ site, gone, sure, edited }: Case, fitting: Declaration[]): Hit | undefined {
  const before = slotsOf(gone, site);
  const passed = passedWords(site);
  const moved = fitting.filter((one) => {
    const index = firstShift(before, parametersFor(one, site));
    return index >= 0 && index < passed.length && !isLeftover(one);
  });
  if (!moved.length) return undefined;
  const successor = closestTo(gone, moved);
  const after = slotsOf(successor, site);
  const index = firstShift(before, after);
  const [old, now] = [before[index], after[index]];
  if (!old || !now || successor.qualifiedName !== gone.qualifiedName) return undefined;
  const typesOf = (one: Declaration) =>
    slotsOf(one, site)
      .slice(0, passed.length)
      .map(({ type }) => plainType(type))
      .join();
  const rivals = fitting.filter((one) => one !== successor && typesOf(one) !== typesOf(successor));
  if (rivals.some((one) => typesOf(one) === typesOf(gone))) return undefined;

  const echoes = (list: typeof before) =>
    list.filter(
      ({ name }, at) =>
        name !== (list === before ? after : before)[at]?.name &&
        name &&
        passed[at]?.endsWith(` ${wordsOf(name).join(" ")}`),
    ).length;
  const [forOld, forNew] = [echoes(before), echoes(after)];
  if (forNew > forOld || (edited && forOld <= forNew)) return undefined;
  const typesClash = passed.some(
    (_, at) =>
      before[at]?.type &&
      after[at]?.type &&
      simpleTypeName(plainType(before[at].type)) !== simpleTypeName(plainType(after[at].type)),
  );
  const followed = before.every(({ name, type }) =>
    after.every((one) => one.name !== name || plainType(one.type) === plainType(type)),
  );
  // Names alone can be swapped to correct them; then the callers were right all along.
  const proven = forOld > forNew || (followed && (typesClash || before.length !== after.length));
  return {
    ...lineOf(site),
    rule: rules.shiftedArguments,
    title: `Argument ${index + 1} was meant for \`${old.name}\`, but ${labelOf(gone)} now takes \`${now.name}\` there`,
    certainty: certainty(sure && proven && !edited && (!rivals.length || forOld > 1)),
    evidence: [headerOf(successor), headerOf(gone)],
  };
}
