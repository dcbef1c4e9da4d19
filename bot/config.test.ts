import { expect, it } from "vitest";
import { configSchema, parseSettings, ruleSetting } from "../policies/index.js";
import { botConfigSchema } from "./config.js";
import { underOrganisation } from "./organisation.js";

const parse = (site: object, top = {}) => {
  const work = { type: "Forgejo", url: "https://git.example.com/", token: { env: "T" }, repositories: {}, ...site };
  return parseSettings(botConfigSchema, JSON.stringify({ forges: { work }, ...top }), "bot.json");
};

it("takes a type in any letter case, and a URL with a closing slash", () => {
  expect(parse({}).forges.work).toMatchObject({ type: "forgejo", url: "https://git.example.com" });
});

it.each([
  [{ token: "abc" }, /token: expected \{"env"/],
  [{ token: undefined }, /either "token" or "app"/],
  [{ url: "https://me:pw@git.example.com" }, /may not hold credentials/],
  [{ pollSeconds: 0 }, /nothing is reviewed/],
  [{ repositories: { app: {} } }, /"team\/app"/],
  [{ repositories: { "*/app": {} } }, /"team\/\*"/],
  [{ repositories: { "a/..": {} } }, /"team\/app"/],
  [{ repositories: { "a/b": {}, "A/B": {} } }, /listed twice/],
  [{ repositories: { "a/b": { mdoe: "shadow" } } }, /nearest valid key is "mode"/],
  [{ repositories: { "a/b": { requiredReports: ["x"] } } }, /needs a reportKey/],
  [{ repositories: { "a/b": { merge: { checks: [] } } } }, /needs alerts/],
  [{ repositories: { "a/b": { mode: "shadow", merge: { checks: [] } } } }, /shadow mode/],
])("refuses %j", (site, message) => expect(() => parse(site)).toThrow(message));

it("lets a repository tighten the organisation's defaults and never weaken them", () => {
  const required = {
    failOn: "high",
    filter: "balanced",
    ignore: [],
    rules: { "sec/*": "high", exact: "high" },
    deviable: ["exact"],
  };
  const { organisation } = parse({}, { organisation: required });
  const under = (config: object) => {
    const deviations = ["SEC/a", "exact", "other"].map((rule) => ({ rule, path: "**", rationale: "r", owner: "o" }));
    return underOrganisation(
      { config: configSchema.parse(config), deviations, guidelines: [], ruleFiles: [] },
      organisation,
    );
  };
  const weak = under({ failOn: "critical", filter: "strict", ignore: ["**"] });
  expect(weak.config).toMatchObject({ failOn: "high", filter: "balanced", ignore: [] });
  expect(weak.deviations.map(({ rule }) => rule)).toEqual(["exact", "other"]);
  for (const key of [
    "**",
    "sec",
    "sec/*",
    "SEC/a",
    "sec/a*",
    "**/[a-z]",
    "{sec,x}/a",
    "./sec/a",
    "./sec\\a",
    "/sec/a/",
    "EXACT",
    "!nothing",
  ]) {
    const { config } = under({ rules: { [key]: "off" } });
    expect([key, ruleSetting("sec/a", config), ruleSetting("exact", config)]).toEqual([key, "high", "high"]);
  }
  const { config } = under({ failOn: "low", filter: "thorough", rules: { "sec/a": "critical", "style/*": "off" } });
  expect([config.failOn, config.filter, ruleSetting("sec/a", config), ruleSetting("style/b", config)]).toEqual([
    "low",
    "thorough",
    "critical",
    "off",
  ]);
});

it("lets no repository escape required rules by ignoring files, or a standard by switching it off", () => {
  const rules = { "misra-*": "off", "misra-c2012-15.5": "off", "misra-c2012-9.1": "low", "style/*": "off" };
  const config = configSchema.parse({ ignore: ["**"], rules });
  const under = (organisation: object) =>
    underOrganisation(
      { config, deviations: [], guidelines: [], ruleFiles: [] },
      parse({}, { organisation }).organisation,
    ).config;
  expect(under({})).toEqual(config);
  expect(under({ rules: { secret: "high" } }).ignore).toEqual([]);
  expect(under({ standards: ["misra-c2012"] })).toEqual({
    ...config,
    ...{ ignore: [], standards: ["misra-c2012"], rules: { "style/*": "off" } },
  });
});

it("refuses two forges whose names differ only in letter case", () => {
  const site = { type: "gitea", url: "https://git.example.com", token: { env: "T" }, repositories: {} };
  expect(() => parse({}, { forges: { work: site, Work: site } })).toThrow(/forge is listed twice/);
});
