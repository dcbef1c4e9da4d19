import { seededRandom, unique } from "../../util/index.js";
import { quotedText } from "../symbols/index.js";
import { isDefined } from "./calls.js";
import { helperCall, isHelper } from "./helpers.js";
import { type Hints, isTelling, kindOfName, kindOfType } from "./hints.js";
import type { Calling, Kind } from "./languages/index.js";
import type { Target } from "./targets.js";

const textOrNumber = new RegExp(String.raw`${quotedText}|(?<![\w.])-?\d+(\.\d+)?`, "g");

const anyKind: Kind[] = ["number", "number", "string", "string", "list", "list", "map", "none", "boolean"];
const numbers = [0, 1, 2, 3, 1, 2, 5, 10, -1, -2, 100, 0.5, 1.5, -3, 1000];
const words = [
  "a",
  "b",
  "abc",
  "",
  "Hello World",
  "a b",
  " a ",
  "a.b",
  "A",
  "1",
  "0",
  "12.5",
  "a,b",
  "a\nb",
  "fooBar",
  "é😀",
];
const byTopic: [RegExp, string[]][] = [
  [/url|uri|link|href/i, ["https://example.com/a?b=1#c", "http://user@example.com:8080", "/a/b", "//example.com"]],
  [/path|file|dir/i, ["a/b.txt", "/a/b/", "../a", "a.tar.gz"]],
  [/mail/i, ["ann@example.com", "Ann@Example.com"]],
  [/html|text|content|body/i, ["<b>a &amp; b</b>"]],
  [/date|time/i, ["2024-02-29", "2024-02-29T10:00:00Z", "10:30"]],
  [/colou?r/i, ["#ff0000", "transparent"]],
  [/lang|locale/i, ["en", "en-US", "zh_TW"]],
];
const maxDepth = 2;

/** Seeded source text for values that suit what the code says of a name. */
export class Values {
  readonly random: () => number;
  readonly #hints: Hints;
  readonly #calling: Calling;
  /** Whether the language, the harness or the module defines a name. */
  readonly #isTaken: (name: string) => boolean;
  /** Values of the input that is being made. Equal values in two places find much. */
  #recent: [Kind, string][] = [];

  constructor({ head, calling }: Target, hints: Hints) {
    this.#hints = hints;
    this.#calling = calling;
    this.#isTaken = (name) => isHelper(name) || isDefined(name, head.declaration.file, calling);
    this.random = seededRandom(head.symbol);
  }

  /** Starts on another input. */
  forget(): void {
    this.#recent = [];
  }

  any(depth: number): string {
    return this.ofKind(this.pick(anyKind), "", depth);
  }

  value(name: string, depth = 0, type = this.#hints.byName.get(name)?.type): string {
    const { kinds = [], literals = [] } = this.#hints.byName.get(name) ?? {};
    if (literals.length && this.chance(0.65))
      return this.chance(0.7) ? this.pick(literals) : this.nudged(this.pick(literals));
    const typed = type && this.#ofType(type, name, depth);
    if (typed) return typed;
    const telling = kinds.filter(isTelling);
    if (telling.length < kinds.length && this.chance(0.25)) {
      return this.ofKind(telling.length || kinds.includes("none") ? "none" : "boolean", name, depth);
    }
    const named = kindOfName(name);
    if (telling.length)
      return this.ofKind(
        named && telling.includes(named) && this.chance(0.6) ? named : this.pick(telling),
        name,
        depth,
      );
    if (named && this.chance(0.85)) return this.ofKind(named, name, depth);
    if (kinds.includes("boolean") && this.chance(0.6)) return this.ofKind("boolean", name, depth);
    return this.ofKind(
      type && /\w{3}/.test(type) && !/any|unknown/i.test(type) ? "object" : this.pick(anyKind),
      name,
      depth,
    );
  }

  /** Undefined for a type that says nothing, such as a name of the project's own. */
  #ofType(written: string, name: string, depth: number): string | undefined {
    const options = splitTypes(written.replace(/^readonly |^["'](.*\[.*)["']$/, "$1"), "|");
    const isNone = (type: string) => kindOfType(type, this.#calling) === "none";
    const type = this.pick(
      this.chance(0.7) && !options.every(isNone) ? options.filter((each) => !isNone(each)) : options,
    );
    if (/^(["'].*["']|-?\d+)$/.test(type)) return /^["'][A-Z]/.test(type) ? undefined : type;
    if (/^\(.*=>/s.test(type)) return this.ofKind("function", name, depth);
    const [, outer = "", inner = ""] = type.endsWith("[]")
      ? ["", "Array", type.slice(0, -2).replace(/^\((.*)\)$/, "$1")]
      : (/^(?:\w+\.)*(\w+)(?:[[<](.*)[\]>])?$/s.exec(type) ?? []);
    const parts = splitTypes(inner, ",");
    if (/^(Optional|Union|Literal|Readonly|Partial)$/.test(outer) && !(outer === "Optional" && this.chance(0.25))) {
      return this.#ofType(parts.join("|"), name, depth);
    }
    const kind = kindOfType(outer, this.#calling);
    const itemType = kind === "map" ? parts[1] : parts[0];
    // The odd values of these kinds are of other types.
    if (kind && /^([Ll]ist|(Readonly)?Array|str)$/.test(outer)) return this.#made(kind, name, depth, itemType);
    const value = kind && this.ofKind(kind, name, depth, itemType);
    return outer === "int" && !/^-?\d+$/.test(value ?? "") ? "4" : value;
  }

  ofKind(kind: Kind, name: string, depth: number, itemType?: string): string {
    const odd = this.#calling.odd[kind];
    if (odd && this.chance(0.1)) return this.pick(odd);
    const again = this.#recent.filter(([other]) => other === kind);
    if (again.length && /number|string/.test(kind) && this.chance(0.25)) return this.pick(again)[1];
    const value = this.#made(kind, name, depth, itemType);
    this.#recent.push([kind, value]);
    return value;
  }

  #made(kind: Kind, name: string, depth: number, itemType?: string): string {
    const { item, parts, members = new Set<string>() } = this.#hints.byName.get(name) ?? {};
    switch (kind) {
      case "number":
        return String(this.#number());
      case "string":
        return JSON.stringify(this.#string(name));
      case "set":
        return this.#calling.setOf(this.#made("list", name, maxDepth, itemType));
      case "list": {
        const places = [...members].filter((member) => /^[0-3]$/.test(member)).map(Number);
        const fixed =
          parts ??
          (places.length > 1 ? Array.from({ length: Math.max(...places) + 1 }, (_, at) => String(at)) : undefined);
        if (fixed && !item && depth <= maxDepth)
          return `[${fixed.map((part) => this.value(part, depth + 1, itemType)).join(", ")}]`;
        const isKnown = itemType?.match(/\w{3}/) || this.#hints.byName.get(item ?? "")?.kinds.length;
        const kinds = depth < maxDepth ? [...anyKind, "number" as const] : (["number", "string"] as const);
        const [usual, isMixed] = [this.pick(kinds), this.chance(0.15)];
        const one = () =>
          isKnown && depth <= maxDepth
            ? this.value(item ?? "item", depth + 1, itemType)
            : this.ofKind(isMixed ? this.pick(kinds) : usual, "", depth + 1);
        return `[${this.several(one).join(", ")}]`;
      }
      case "object":
      case "map": {
        const fields = [...members].filter((member) => !member.endsWith("()") && member !== "item");
        const isPlain =
          this.#calling.mapsAreObjects && fields.length && fields.length === members.size && this.chance(0.6);
        if (depth > maxDepth || (kind === "object" ? !isPlain : fields.length && this.chance(0.3)))
          return this.standIn(name);
        const keys = fields.length ? fields.filter(() => this.chance(0.85)) : this.several(() => this.#string("key"));
        const inner = (key: string) =>
          fields.length || itemType
            ? this.value(key, depth + 1, itemType)
            : this.ofKind(depth < maxDepth ? this.pick(anyKind) : "number", "", depth + 1);
        return `{${unique(keys)
          .map((key) => `${JSON.stringify(key)}: ${inner(key)}`)
          .join(", ")}}`;
      }
      case "function":
        if (this.#hints.errors.length && this.chance(0.2)) return this.#calling.lambda(this.failure());
        if (this.chance(0.2)) return this.#calling.lambda(this.any(maxDepth));
        return this.pick(this.#calling.values.function);
      default:
        return this.pick(this.#calling.values[kind]);
    }
  }

  /** A stand-in is a name that nothing defines. */
  standIn(wanted: string): string {
    const name = wanted.replace(/\W/g, "").replace(/^\d.*|^$/, "item");
    return this.#isTaken(name) ? `some_${name}` : name;
  }

  failure(): string {
    return helperCall("fail", this.pick(this.#hints.errors));
  }

  #number(): number {
    const own = this.#hints.numbers;
    return own.length && this.chance(0.4) ? this.pick(own) + this.pick([0, 0, 1, -1]) : this.pick(numbers);
  }

  #string(name: string): string {
    const own = this.#hints.strings;
    const topic = byTopic.find(([pattern]) => pattern.test(name))?.[1];
    const plain = () =>
      this.pick(topic && this.chance(0.7) ? topic : name === "key" && this.chance(0.7) ? ["a", "b"] : words);
    if (!own.length || this.chance(0.45)) return plain();
    if (this.chance(0.4)) return this.pick(own);
    return this.several(() => (this.chance(0.55) ? this.pick(own) : plain()), 2).join("");
  }

  /** The text with one of its numbers or strings altered. */
  nudged(text: string): string {
    const found = [...text.matchAll(textOrNumber)];
    if (!found.length) return text;
    const { 0: old, index } = this.pick(found);
    const piece = JSON.stringify(this.#string("")).slice(1, -1).replaceAll("'", "");
    const cut = old.includes("\\") ? 1 : 1 + Math.floor(this.random() * (old.length - 1));
    const altered = /^["']/.test(old)
      ? this.pick([
          old.slice(0, cut) + piece + old.slice(cut),
          old.slice(0, -1) + piece + old[0],
          old.slice(0, cut) + old[0],
          `"${piece}"`,
        ])
      : String(this.pick([Number(old) + 1, Number(old) - 1, -Number(old), this.#number()]));
    return text.slice(0, index) + altered + text.slice(index + old.length);
  }

  several<T>(make: () => T, least = 0): T[] {
    return Array.from({ length: Math.max(least, this.pick([0, 1, 1, 2, 2, 3, 3, 4])) }, make);
  }

  pick<T>(items: readonly T[]): T {
    return items[Math.floor(this.random() * items.length)] as T;
  }

  chance(odds: number): boolean {
    return this.random() < odds;
  }
}

/** Splits at a sign outside all brackets. */
function splitTypes(text: string, sign: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const char of text.replaceAll("=>", "⇒")) {
    depth += Number("[<({".includes(char)) - Number("]>)}".includes(char));
    if (char === sign && !depth) parts.push("");
    else parts[parts.length - 1] += char.replace("⇒", "=>");
  }
  return parts.map((part) => part.trim());
}
