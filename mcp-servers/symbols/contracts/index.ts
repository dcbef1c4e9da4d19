import { getOrCompute } from "../../../util/index.js";
import { type Change, roleOf } from "../../repo/index.js";
import { lineKey } from "../paths.js";
import type { Symbols } from "../types.js";
import { abandonedBy } from "./abandoned.js";
import { consumerFinder, searchFor } from "./consumers.js";
import { variablesRead, variablesSet } from "./environment.js";
import { spellingsOf } from "./forms.js";
import { configKeys, translationKeys } from "./keys.js";
import { renamesIn, stoppedShort } from "./renames.js";
import { routes } from "./routes.js";
import { columns, tables } from "./schema.js";
import type { Break } from "./types.js";
import { eventsHeard, eventsSent, graphqlFields, protobufFields, serializedFields } from "./wire.js";
import { withdrawnNames } from "./withdrawn.js";

export type { Break, ContractKind } from "./types.js";

const contracts = [
  routes,
  variablesRead,
  variablesSet,
  configKeys,
  tables,
  columns,
  serializedFields,
  protobufFields,
  graphqlFields,
  eventsSent,
  eventsHeard,
  translationKeys,
];

const traced = new WeakMap<Change, Promise<Break[]>>();

/** Each name that the change renames or removes and other files still depend on. The check and the uses share one run. */
export const brokenContracts = (change: Change, symbols: Symbols): Promise<Break[]> =>
  getOrCompute(traced, change, () => trace(change, symbols));

async function trace(change: Change, symbols: Symbols): Promise<Break[]> {
  // A bare diff shows neither all providers nor the consumers.
  if (change.partial) return [];
  const withdrawn = (await withdrawnNames(change, contracts, symbols)).filter((gone) => spellingsOf(gone).length);
  const renames = renamesIn(change);
  const words = [
    ...withdrawn.flatMap((gone) => spellingsOf(gone)),
    ...withdrawn.flatMap(({ contract, to }) => (contract.asksForSuccessor && to) || []),
    ...renames.flatMap(({ name, to }) => [name, to]),
  ];
  if (!words.length) return [];
  const mentioned = await searchFor(words, change);
  const breaks: Break[] = [];
  for (const contract of contracts) {
    const consumersOf = consumerFinder(contract, change, mentioned);
    for (const gone of withdrawn.filter((one) => one.contract === contract)) {
      const { name, owner, to, at } = gone;
      const label = owner && contract.kind !== "route" ? `${owner}.${name}` : name;
      breaks.push({
        kind: contract.kind,
        noun: contract.noun,
        name: label,
        to,
        at,
        consumers: await consumersOf(gone),
      });
    }
  }
  breaks.push(...renames.flatMap((rename) => stoppedShort(rename, mentioned, change)));
  const isAbandoned = abandonedBy(change, symbols);
  for (const one of breaks) one.consumers = await inLiveCode(one.consumers, symbols, isAbandoned);
  return distinct(breaks);
}

/** A line's own text does not show a block comment or an inline test around it. Only a proof is worth the parsing. */
async function inLiveCode(
  consumers: Break["consumers"],
  symbols: Symbols,
  isAbandoned: (path: string) => Promise<boolean>,
): Promise<Break["consumers"]> {
  const kept: Break["consumers"] = [];
  for (const consumer of consumers) {
    const file = consumer.proven ? await symbols.file(consumer.path) : undefined;
    const start = file?.startOfLine(consumer.line) ?? 0;
    if (file?.inComment(start)) continue;
    const proven = consumer.proven && !file?.inTests(start) && !(await isAbandoned(consumer.path));
    kept.push({ ...consumer, proven });
  }
  return kept;
}

/** Proven breaks come first, and a line is listed under one name alone. */
function distinct(breaks: Break[]): Break[] {
  const rank = ({ proven, path }: Break["consumers"][number]) => (proven ? 0 : roleOf(path) === "source" ? 1 : 2);
  const best = ({ consumers }: Break) => consumers.reduce((least, one) => Math.min(least, rank(one)), 2);
  const listed = new Set<string>();
  return breaks
    .sort((a, b) => best(a) - best(b))
    .flatMap((one) => {
      const fresh = one.consumers.filter((use) => !listed.has(lineKey(use)));
      for (const use of fresh) listed.add(lineKey(use));
      return fresh.length ? { ...one, consumers: fresh.sort((a, b) => rank(a) - rank(b)) } : [];
    });
}
