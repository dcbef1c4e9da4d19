import { lineSpan } from "../../../policies/index.js";
import { groupBy, plural, someOf } from "../../../util/index.js";
import { roleOf } from "../../repo/index.js";
import { type Break, brokenContracts } from "../../symbols/contracts/index.js";
import { pathsOf } from "../../symbols/index.js";
import { ignoredIn } from "../ignored.js";
import { isLead } from "../results.js";
import type { Check, Hit } from "../types.js";
import { staleLocks } from "./locks.js";
import { rules } from "./rules.js";

/** A model's time is spent on the likeliest. The list of uses still shows the others. */
const maxLeads = 6;
const maxPerFile = 5;
const maxPlacesNamed = 20;

const placesOf = (consumers: Break["consumers"]): string =>
  someOf(
    consumers.map(({ path, line }) => `${path}:${line}`),
    maxPlacesNamed,
  );

/** A break with the consumers that its hit shows: the proven ones, or for a lead the doubtful ones. */
type Reported = Break & { isProven: boolean; perhaps: Break["consumers"] };

function toReport(one: Break): Reported[] {
  const proven = one.consumers.filter((consumer) => consumer.proven);
  const doubtful = one.consumers.filter((consumer) => !consumer.proven && roleOf(consumer.path) === "source");
  if (proven.length) return [{ ...one, consumers: proven, isProven: true, perhaps: doubtful }];
  return doubtful.length ? [{ ...one, consumers: doubtful, isProven: false, perhaps: [] }] : [];
}

/** Names that go from one file have one cause when they are many, or are wire names that one consumer still uses. */
function byCause(breaks: Reported[]): Reported[][] {
  const fromOneFile = groupBy(breaks, ({ kind, at, isProven }) => `${kind} ${isProven} ${at.path}`);
  return [...fromOneFile.values()].flatMap((group) => {
    if (group.length > maxPerFile && group[0]?.isProven) return [group];
    if (group[0]?.kind !== "wire-name") return group.map((one) => [one]);
    return [...groupBy(group, ({ consumers }) => consumers[0]?.path ?? "").values()];
  });
}

function hitFor(group: Reported[]): Hit[] {
  const [first, ...rest] = group;
  if (!first) return [];
  const { kind, noun, name, to, at, consumers, perhaps, isProven } = first;
  const paths = pathsOf(consumers);
  const users = `${someOf(paths, 1)} still ${paths.length > 1 ? "use" : "uses"}`;
  const more = rest.length ? `; so too for ${plural(rest.length, "more name")}` : "";
  const why = [
    rules[kind].rationale,
    `Left behind: ${placesOf(consumers)}.`,
    ...(perhaps.length ? [`Perhaps also: ${placesOf(perhaps)}.`] : []),
    ...rest.slice(0, maxPerFile).map((one) => `Likewise \`${one.name}\`: ${placesOf(one.consumers)}.`),
  ];
  return [
    {
      ...at,
      rule: rules[kind],
      title: `The ${noun} \`${name}\` is ${to ? `now \`${to}\`` : "removed"}, but ${users} ${to ? "the old one" : "it"}${more}`,
      why: why.join(" "),
      certainty: isProven ? "certain" : "lead",
      evidence: group.flatMap((one) => one.consumers).map(({ path, line }) => lineSpan(path, line)),
    },
  ];
}

export const contractChecks: Check[] = [
  {
    name: "contracts",
    rules: () => Object.values(rules),
    async run({ change, symbols, policy }) {
      const isIgnored = ignoredIn(change, policy.config);
      const [breaks, locks] = await Promise.all([brokenContracts(change, symbols), staleLocks(change)]);
      const left = breaks.flatMap((one) =>
        toReport({ ...one, consumers: one.consumers.filter(({ path }) => !isIgnored(path)) }),
      );
      const hits = byCause(left).flatMap(hitFor);
      const leads = hits.filter(isLead);
      return {
        hits: [...locks, ...hits.filter((hit) => !isLead(hit)), ...leads.slice(0, maxLeads)],
      };
    },
  },
];
