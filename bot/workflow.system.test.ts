import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runInNewContext } from "node:vm";
import { execa } from "execa";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { scratchFolder } from "../testing/repo.js";

const workflow = parse(readFileSync(new URL("../examples/ci/github.yml", import.meta.url), "utf8"));

/** The workflow's expressions are also JavaScript, once a missing property gives no error. */
const evaluate = (text: string, github: object) =>
  text.replace(/\$\{\{(.*?)\}\}/g, (_, expression) => runInNewContext(expression.replaceAll(".", "?."), { github }));

it.each([
  ["a push", { action: "synchronize" }, true],
  ["a new target", { action: "edited", changes: { base: { ref: { from: "side" } } } }, true],
  ["a new title", { action: "edited", changes: { title: { from: "Old" } } }, false],
  ["a new description", { action: "edited", changes: { body: { from: "Old" } } }, false],
])("the GitHub workflow after %s", (_, event, reviews) => {
  const github = { run_id: 99, event: { ...event, pull_request: { number: 7, draft: false } } };
  const { if: condition, name } = workflow.jobs.review;
  expect({
    runs: !["false", "undefined"].includes(evaluate(condition, github)),
    cancelsTheRunningReview: evaluate(workflow.concurrency.group, github) === "proofmark-7-review",
    replacesItsCheck: evaluate(name, github) === "review",
  }).toEqual({ runs: reviews, cancelsTheRunningReview: reviews, replacesItsCheck: reviews });
});

it.each([
  [{}, "--no-run"],
  [workflow.jobs.review.steps[0].with, "--no-run"],
  [{ run: "false" }, "--no-run"],
  [{ run: "true" }, "--run"],
])("the Action, given %j, passes %s", async (given, flag) => {
  const { inputs, runs } = parse(readFileSync(new URL("../action.yml", import.meta.url), "utf8"));
  const step = runs.steps.at(-1);
  const filled = (text: string) =>
    text.replace(/\$\{\{ inputs\.(\S+) \}\}/, (_, name) => given[name] ?? inputs[name].default ?? "");
  const summary = join(scratchFolder(), "summary");
  const env = Object.fromEntries(Object.entries(step.env).map(([name, text]) => [name, filled(text)]));
  // In place of the command, its arguments are printed.
  await execa("bash", ["-ec", `node() { printf '%s\\n' "$@"; }\n${step.run}`], {
    env: { ...env, GITHUB_STEP_SUMMARY: summary },
  });
  expect(readFileSync(summary, "utf8").match(/^--(no-)?run$/gm)).toEqual([flag]);
});

it("names the model server in a way that a fork's run can read", () => {
  expect(workflow.jobs.review.steps[0].with["model-url"]).toMatch(/^http/);
});

it.each([
  [{ CI_PIPELINE_SOURCE: "merge_request_event", CI_OPEN_MERGE_REQUESTS: "a!1" }, ["proofmark"]],
  [{ CI_PIPELINE_SOURCE: "push", CI_COMMIT_BRANCH: "topic", CI_OPEN_MERGE_REQUESTS: "a!1" }, undefined],
  [{ CI_PIPELINE_SOURCE: "push", CI_COMMIT_BRANCH: "main" }, ["proofmark-baseline"]],
])("the GitLab example, given %j, makes a pipeline of %j", (given, jobs) => {
  const { workflow, ...all } = parse(readFileSync(new URL("../examples/ci/gitlab.yml", import.meta.url), "utf8"));
  const env = { CI_DEFAULT_BRANCH: "main", ...given };
  const applies = ({ rules }) => {
    const rule = rules.find((one) => !one.if || runInNewContext(one.if.replaceAll("$", "env."), { env }));
    return rule && rule.when !== "never";
  };
  expect(applies(workflow) ? Object.keys(all).filter((name) => applies(all[name])) : undefined).toEqual(jobs);
});
