import { pickBy } from "../../util/index.js";
import { callText, parametersOf } from "./calls.js";
import { callsHelper, helperCall } from "./helpers.js";
import { type Hints, hintsOf, kindOfName } from "./hints.js";
import type { Callable, Calling } from "./languages/index.js";
import type { Target } from "./targets.js";
import type { Input } from "./types.js";
import { Values } from "./values.js";

const alters = /^(add|append|push|put|set|insert|write|update|extend|register|__setitem__)/;
/** Makes inputs for one function from its types, its constants, the way it uses its values, and examples. */
export class Inputs {
  readonly #values: Values;
  readonly #hints: Hints;
  readonly #calling: Calling;
  readonly #initializer?: Callable;
  /** Those of the same class that may alter an object. */
  readonly #methods: Callable[];
  constructor(
    private readonly target: Target,
    private readonly examples: Input[],
  ) {
    const { calling, head } = target;
    this.#calling = calling;
    const siblings = head.owner ? calling.callablesOf(head.declaration.file) : [];
    this.#initializer = siblings.find(
      ({ form, declaration }) => form === "constructor" && declaration.parent === head.owner,
    );
    this.#methods = siblings.filter(
      ({ form, owner, name }) => form === "method" && owner === head.owner && (name === head.name || alters.test(name)),
    );
    this.#hints = hintsOf(target, this.#initializer?.declaration);
    this.#values = new Values(target, this.#hints);
  }

  /** What the code compares its values with. These make the most telling inputs. */
  get boundaries(): string[] {
    return [...this.#hints.byName.values()].flatMap(({ literals }) => literals);
  }

  fresh(): Input {
    this.#values.forget();
    const { head, base } = this.target;
    const args = { ...this.#arguments(base), ...this.#arguments(head) };
    const names = [...this.#hints.byName.keys()].filter((name) => name && this.#wantsAnswer(name));
    const answers = Object.fromEntries(
      names
        .map((name) => [name, this.#values.value(name)])
        .filter(([name, value]) => value !== this.#values.standIn(name ?? "")),
    );
    const calls = [...this.#hints.byName.keys()].filter((name) => name.endsWith("()"));
    if (calls.length && this.#hints.errors.length && this.#values.chance(0.2))
      answers[this.#values.pick(calls)] = this.#values.failure();
    const receiver = this.#receiver();
    if (!receiver || callsHelper("bare", receiver) || !this.#methods.length || this.#values.chance(0.6))
      return { args, answers, receiver };
    // Most of what a method does depends on what was done to the object before.
    const name = this.#values.standIn("subject");
    const earlier = this.#values
      .several(() => this.#values.pick(this.#methods), 1)
      .map((method) =>
        callText({ args: this.#arguments(method), answers: {}, receiver: name }, method, method, this.#calling),
      );
    return { args, answers, receiver: name, setup: [`${name} = ${receiver}`, ...earlier].join("\n") };
  }

  /** Fills in what an example or a model left out. */
  complete(input: Input): Input {
    const { args } = this.fresh();
    const required = [this.target.base, this.target.head]
      .flatMap(parametersOf)
      .filter(({ optional, role }) => !optional && role !== "rest");
    const missing = this.#calling.skipped ? [] : required.map(({ name }) => [name, args[name]]);
    const given = Object.entries(input.args).map(([name, value]) => [name, value || this.#values.value(name)]);
    return { ...input, args: Object.fromEntries([...missing, ...given]), receiver: input.receiver ?? this.#receiver() };
  }

  /** The input with one thing altered. `used` names the answers that mattered to it. */
  varied(input: Input, used: string[], returnsFunction: boolean): Input {
    const other = this.fresh();
    const { origin: _, site: __, ...varied } = { ...input, args: { ...input.args }, answers: { ...input.answers } };
    if (returnsFunction && input.next === undefined) {
      return { ...varied, next: this.#values.several(() => this.#values.any(1), 1).join(", ") };
    }
    const choice = this.#values.random();
    if (choice < 0.15)
      return {
        ...varied,
        answers: {
          ...other.answers,
          ...(this.#values.chance(0.7) && pickBy(input.answers, (_, name) => used.includes(name))),
        },
      };
    if (choice < 0.3 && other.receiver) {
      if (this.#values.chance(0.5)) return { ...varied, receiver: other.receiver, setup: other.setup };
      return {
        ...varied,
        receiver: this.#values.nudged(input.receiver ?? ""),
        setup: input.setup && this.#values.nudged(input.setup),
      };
    }
    const places = [
      ...Object.keys({ ...input.args, ...other.args }).map((name) => [varied.args, name, other.args[name]] as const),
      ...used.map((name) => [varied.answers, name, this.#values.value(name)] as const),
    ];
    if (!places.length) return other;
    const [values, name, value] = this.#values.pick(places);
    const old = values[name];
    values[name] = old && this.#values.chance(0.5) ? this.#values.nudged(old) : (value ?? this.#values.value(name));
    return varied;
  }

  #arguments(callable: Callable): Input["args"] {
    const given = parametersOf(callable).filter(({ optional }) => !optional || this.#values.chance(0.55));
    const entries = given.map(({ name, role, type }) => {
      const seen = this.examples.flatMap(({ args }) => args[name] || []);
      if (seen.length && this.#values.chance(0.3)) return [name, this.#values.pick(seen)];
      if (role === "rest")
        return [
          name,
          `[${this.#values.several(() => this.#values.value(name, 1, type.replace(/\[\]$/, ""))).join(", ")}]`,
        ];
      return [name, this.#values.value(name, 0, type || undefined)];
    });
    return Object.fromEntries(entries);
  }

  #receiver(): string | undefined {
    const type = this.target.head.owner?.qualifiedName;
    if (!type) return undefined;
    const seen = this.examples.flatMap(({ receiver }) => receiver ?? []);
    if (seen.length && this.#values.chance(0.4)) return this.#values.pick(seen);
    if (this.#values.chance(0.4)) return helperCall("bare", type);
    const parameters = this.#initializer ? parametersOf(this.#initializer) : [];
    const count = parameters.findIndex(
      ({ optional, role }) => role === "named" || (optional && this.#values.chance(0.4)),
    );
    const args = parameters.slice(0, count < 0 ? undefined : count).map(({ name }) => this.#values.value(name));
    const mayBeContainer = !this.#initializer && this.target.head.owner?.part("bases").length;
    if (mayBeContainer && !this.#calling.mapsAreObjects && this.#values.chance(0.5))
      args.push(this.#values.ofKind(this.#values.pick(["list", "map"]), "", 0));
    return `${this.#calling.construct(type)}(${args.join(", ")})`;
  }

  /** A value that the code only passes on stays a stand-in, which shows where it went. */
  #wantsAnswer(name: string): boolean {
    const { kinds = [], literals = [], type, isAsked } = this.#hints.byName.get(name) ?? {};
    // A map's own methods must agree with each other, which answers would not.
    if (!isAsked || kinds.includes("function") || /^(iter|view)?(items|keys|values|entries)\(\)$/.test(name))
      return false;
    return this.#values.chance(kinds.length || literals.length || type ? 0.85 : kindOfName(name) ? 0.5 : 0);
  }
}
