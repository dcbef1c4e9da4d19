import type { Command } from "commander";
import { inert } from "../../agent/report/inert.js";
import type { Policy, Rule } from "../../policies/index.js";
import { closing, InputError, singleLine } from "../../util/index.js";
import { formatOption, repoOption } from "../options.js";
import { print } from "../output.js";

interface Flags {
  repo?: string;
  format?: string;
}

export function register(program: Command): void {
  const rules = program.command("rules").description("list, explain and test rules, the team's own included");
  const add = (name: string, description: string, isDefault = false) =>
    rules.command(name, { isDefault }).description(description).addOption(repoOption());

  add("list [filter]", "list the rules whose id or title holds the filter", true)
    .addOption(formatOption())
    .action(list);
  add("explain <id>", "show why a rule exists, its remedy and its examples").addOption(formatOption()).action(explain);
  add("test [filter]", "run the examples of the rules whose id holds the filter").action(test);
}

async function list(filter: string | undefined, flags: Flags): Promise<void> {
  const { knownRules, registryEntry } = await import("../../mcp-servers/analyzers/index.js");
  const { ruleSetting } = await import("../../policies/index.js");
  const policy = await policyOf(flags);
  const rules = (await matching(knownRules(policy), filter)).map((rule) => ({
    ...registryEntry(rule),
    severity: ruleSetting(rule.id, policy.config) ?? rule.severity,
  }));
  if (flags.format === "json") return printInertJson(rules);
  const width = Math.max(...rules.map(({ id }) => id.length));
  printLines(
    rules.map(({ id, severity, certainty, title }) =>
      [id.padEnd(width), severity.padEnd(8), certainty.padEnd(7), singleLine(title)].join("  "),
    ),
  );
}

async function explain(id: string, flags: Flags): Promise<void> {
  const { describeRule, knownRules, registryEntry, ruleNamed } = await import("../../mcp-servers/analyzers/index.js");
  const policy = await policyOf(flags);
  const rules = knownRules(policy);
  const rule = ruleNamed(rules, id);
  if (!rule) throw await noSuchRule(id, rules);
  const examples = (await rulesWithExamples(policy)).find((each) => each.id === rule.id)?.examples;
  if (flags.format === "json") return printInertJson({ ...registryEntry(rule), examples });
  const section = (heading: string, codes: string[] = []) =>
    codes.length ? ["", heading, ...codes.map((code) => code.replace(/^/gm, "  "))] : [];
  printLines([describeRule(rule), ...section("Reported:", examples?.invalid), ...section("Fine:", examples?.valid)]);
}

async function rulesWithExamples(policy: Policy) {
  const { lintedRules, structuralRules } = await import("../../mcp-servers/analyzers/index.js");
  return [...structuralRules(policy), ...lintedRules()];
}

async function test(filter: string | undefined, flags: Flags): Promise<void> {
  const { failedExamples } = await import("../../mcp-servers/analyzers/index.js");
  const rules = await matching(await rulesWithExamples(await policyOf(flags)), filter);
  const faults: string[][] = [];
  for (const rule of rules) {
    const causes = "matcher" in rule ? failedExamples(rule) : await rule.failedExamples();
    // A pattern that matches nothing compiles all the same, so a rule without such an example is unproven.
    if (!rule.examples.invalid.length) causes.push("has no example under examples.invalid");
    faults.push(causes.map((cause) => `FAIL ${rule.id}: ${cause}`));
  }
  const failed = faults.filter((lines) => lines.length).length;
  const team = rules.filter((rule) => "file" in rule).length;
  printLines([...faults.flat(), `${rules.length - failed} passed, ${failed} failed (${team} of the team's own)`]);
  if (failed) process.exitCode = 1;
}

/** From the working tree, so that a rule can be tried before it is committed. Outside a repository, the defaults. */
async function policyOf({ repo }: Flags): Promise<Policy> {
  const { findRepository, openSnapshotChange } = await import("../../mcp-servers/repo/index.js");
  const { barePolicy, loadPolicy } = await import("../../policies/index.js");
  if (repo === undefined && !(await findRepository("."))) return barePolicy();
  await using change = closing(await openSnapshotChange(repo ?? "."));
  return await loadPolicy(change.head);
}

async function matching<R extends Rule>(rules: R[], filter = ""): Promise<R[]> {
  const found = rules.filter(({ id, title }) => `${id}\n${title}`.toLowerCase().includes(filter.toLowerCase()));
  if (!found.length) throw await noSuchRule(filter, rules);
  return found;
}

async function noSuchRule(id: string, rules: Rule[]): Promise<Error> {
  const { closest, distance } = await import("fastest-levenshtein");
  const ids = rules.map((rule) => rule.id);
  const alike = closest(id, ids);
  const nearest =
    ids.find((each) => each.includes(id.toLowerCase())) ?? (distance(id, alike) <= id.length / 2 && alike);
  const hint = nearest ? `the nearest is "${nearest}"` : "for an outside analyzer's rule, see that analyzer's manual";
  return new InputError(`there is no rule "${id}"; ${hint}`);
}

const printLines = (lines: string[]) => print(inert(lines.join("\n")));
const printInertJson = (value: unknown) => printLines([JSON.stringify(value, null, 2)]);
