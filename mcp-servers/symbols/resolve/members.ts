import { flatMapAsync, memoize, unique } from "../../../util/index.js";
import { implicitField } from "../source/bindings.js";
import { type Declaration, isLeftover, isPresent, simpleTypeName } from "../source/declarations.js";
import type { SourceFile } from "../source/source-file.js";
import { declarationsOf, declared, type Meaning, suits, type Want, wantsType } from "./meaning.js";
import { namespacesInView } from "./names.js";
import type { Workspace } from "./workspace.js";

type TypeLookup = (file: SourceFile, at: number, text: string, depth: number) => Promise<Meaning>;

interface Ancestry {
  parents: Declaration[];
  /** Some parent is not in the repository, and may have members of any name. */
  partial: boolean;
}

const maxAncestors = 60;
const emptyParents =
  /^(object|ABC|Generic|Protocol|BaseModel|\w*Enum|TypedDict|NamedTuple|Serializable|IDisposable|Send|Sync|Sized|Debug|Clone)$/;

/** Whether a type answers to names that it does not declare. */
export const hasCatchAll = ({ members, file }: Declaration): boolean =>
  members.some(({ name }) => file.facts.catchAll?.test(name));

/** The parents that a type's header names, and those that a block in its file adds, as Rust's `impl` does. */
export function writtenParents(type: Declaration): string[] {
  const blocks = type.file.scopes.declarations.filter(
    ({ shape, name }) => shape.kind === "block" && name === type.name,
  );
  return [type, ...blocks].flatMap((holder) => holder.written("bases"));
}

/** Whether the members declared in one file go by other names in another, which is in another language. */
export const isTranslatedFor = (home: SourceFile, user: SourceFile): boolean =>
  !!home.facts.translated && home.language !== user.language;

const extendedType = (declaration: Declaration) => declaration.file.facts.extensionFunctions?.typeOf(declaration);

/** Finds the members of types: their own, those declared elsewhere, and those they inherit. */
export class Members {
  readonly #parents = new WeakMap<Declaration, Ancestry>();

  constructor(
    private readonly workspace: Workspace,
    private readonly typeNamed: TypeLookup,
  ) {}

  /** All declarations of types that may be written in parts. */
  partsOf(types: Declaration[]): Promise<Declaration[]> {
    return flatMapAsync(types, this.#parts);
  }

  readonly #parts = memoize(async (type: Declaration): Promise<Declaration[]> => {
    const namesakes = (type.name && (await type.file.facts.otherParts?.(this.workspace, type))) || [];
    const isPart = ({ kind, qualifiedName, namespace }: Declaration) =>
      kind === "type" && qualifiedName === type.qualifiedName && namespace === type.namespace;
    return unique([type, ...namesakes.filter(isPart)]);
  }, new WeakMap());

  async parentsOf(types: Declaration[], depth = 0): Promise<Ancestry> {
    const each = await Promise.all(types.map((type) => this.#directParents(type, depth)));
    return { parents: each.flatMap(({ parents }) => parents), partial: each.some(({ partial }) => partial) };
  }

  async #directParents(type: Declaration, depth: number): Promise<Ancestry> {
    const known = this.#parents.get(type);
    if (known) return known;
    const written = writtenParents(type).filter((text) => !/^[({]/.test(text));
    const ancestry: Ancestry = { parents: [], partial: false };
    for (const text of written) {
      // The parents are named from outside the type, or a lookup of them would need them already.
      const found = declarationsOf(await this.typeNamed(type.file, type.start - 1, text, depth + 4)).filter(
        (parent) => parent !== type,
      );
      ancestry.parents.push(...(await this.partsOf(found)));
      ancestry.partial ||= !found.length && !emptyParents.test(simpleTypeName(text));
    }
    if (depth < 14 || !ancestry.partial) this.#parents.set(type, ancestry);
    return ancestry;
  }

  /** The types and all that they inherit from, nearest first. */
  async lineage(types: Declaration[]): Promise<Ancestry> {
    const all = new Set(types);
    let partial = false;
    for (const type of all) {
      const ancestry = await this.#directParents(type, 0);
      partial ||= ancestry.partial;
      if (all.size < maxAncestors) for (const parent of ancestry.parents) all.add(parent);
    }
    return { parents: [...all], partial };
  }

  async find(types: Declaration[], name: string, want: Want, depth = 0): Promise<Meaning | undefined> {
    const found: Declaration[] = [];
    const seen = new Set<Declaration>();
    let partial = false;
    let level = unique(await this.partsOf(types));
    while (level.length && seen.size < maxAncestors) {
      for (const type of level) seen.add(type);
      const own = await flatMapAsync(level, (type) => this.own(type, name, want));
      found.push(
        ...own.filter((member) => suits(member, want) && !(member.isConstructor && !member.file.facts.constructorName)),
      );
      const constructs = level.filter(({ file }) => file.facts.constructorName === name);
      found.push(...constructs.filter(({ parameters }) => parameters));
      const live = found.filter(isPresent);
      if (live.some(({ kind, file }) => (kind !== "function" && !constructs.length) || !file.facts.overloads)) break;
      // Where a field cannot be called, the parameters of a record still give it methods.
      const mayHave = (type: Declaration) =>
        want === "any" || (want === "call" && (!type.file.facts.callable || type.parameters));
      const holders = live.length ? [] : level.filter((type) => !isLeftover(type) && mayHave(type));
      const [binding] = holders.flatMap((type) => implicitField(type, name) ?? []);
      if (binding) return { is: "variable", binding };
      const ancestry = await this.parentsOf(level, depth);
      partial ||= ancestry.partial || level.some(hasCatchAll);
      level = unique(ancestry.parents).filter((parent) => !seen.has(parent));
    }
    return declared(found, partial);
  }

  /** The members of that name that a type does not inherit. */
  async own(type: Declaration, name: string, want: Want = "any"): Promise<Declaration[]> {
    const { workspace } = this;
    const { file } = type;
    if (!type.name || type.local) return type.members.filter((member) => member.name === name);
    const belongs = (member: Declaration) => member.owner === type.name && member.namespace === type.namespace;
    const inFile = (await workspace.declaredIn([file.path], name)).filter(
      (member) =>
        belongs(member) && (member.parent?.shape.kind !== "type" || member.parent.qualifiedName === type.qualifiedName),
    );
    const settled = inFile.some((member) => !isLeftover(member) && suits(member, want)) && !file.facts.overloads;
    if (!file.facts.openTypes || settled || wantsType(want)) return inFile;
    if (file.facts.modules === "folder")
      return (await workspace.declaredInPackage(type.namespace, name)).filter(belongs);
    const elsewhere = (await workspace.declared(name, file)).filter(
      (member) => member.owner === type.name && member.file.path !== file.path && member.parent?.shape.kind !== "type",
    );
    const owners = await Promise.all(
      elsewhere.map((member) => this.typeNamed(member.file, (member.parent ?? member).start - 1, type.name, 0)),
    );
    return [
      ...inFile,
      ...elsewhere.filter((_, index) => declarationsOf(owners[index]).some((owner) => owner.file.path === file.path)),
    ];
  }

  /** The members of that name that blocks add to a library's type. */
  async addedTo(type: Meaning, name: string, from: SourceFile): Promise<Meaning | undefined> {
    // An unknown word before a dot is taken for a namespace, and may be a type.
    if ((type.is !== "outside" && type.is !== "namespace") || !type.name || !from.facts.extensionBlocks)
      return undefined;
    const isAdded = ({ parent }: Declaration) => parent?.shape.kind === "block" && parent.qualifiedName === type.name;
    return declared((await this.workspace.declared(name, from)).filter(isAdded), true);
  }

  /** Extension functions for one of these types or their parents or, with no types, for a library's type. */
  async extensions(types: Declaration[] | undefined, name: string, from: SourceFile): Promise<Meaning | undefined> {
    const { extensionFunctions } = from.facts;
    if (!extensionFunctions) return undefined;
    const here = from.namespaceAt(from.text.length - 1) || (from.scopes.namespaces[0]?.name ?? "");
    const visible = await namespacesInView(this.workspace, from, here, "call");
    const inView = ({ namespace }: Declaration) =>
      !namespace || visible.includes(namespace) || from.imports.some(({ module }) => module === namespace);
    const all = (await this.workspace.declared(name, from, extensionFunctions.line)).filter(
      (found) => extendedType(found) && inView(found),
    );
    const ancestry = all.length && types ? await this.lineage(types) : undefined;
    const applies = (found: Declaration) => {
      const extended = simpleTypeName(extendedType(found) ?? "");
      return (
        !ancestry ||
        ancestry.partial ||
        /^T([A-Z]|$)/.test(extended) ||
        ancestry.parents.some((type) => type.name === extended)
      );
    };
    return declared(all.filter(applies), !ancestry || ancestry.partial);
  }
}
