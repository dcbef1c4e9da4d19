import type { Workspace } from "../resolve/workspace.js";
import type { Declaration } from "../source/declarations.js";
import { anyLetters, smallInitial } from "../source/letters.js";
import { never } from "./facts/calls.js";
import { type CheckFacts, isMarkedPrivate, ofKind } from "./facts/checks.js";
import type { Facts } from "./facts/index.js";
import { importOfPath } from "./facts/modules.js";
import type { Shape } from "./facts/syntax.js";
import { saysExtends, saysInterface } from "./facts/types.js";

export function readImport(text: string) {
  // A module's import brings in all its packages, which are never the repository's to list.
  const [, module] = /^import\s+module\s+([\w.]+)/.exec(text) ?? [];
  if (module) return [{ local: "*", module }];
  const [, path, alias] = anyLetters(/import\s+(?:static\s+)?([\w.*]+)(?:\s+as\s+(\w+))?/).exec(text) ?? [];
  return path ? [importOfPath(path, alias)] : [];
}

const javaType: Shape = {
  kind: "type",
  bases: "superclass/*+super_interfaces/type_list/*+extends_interfaces/type_list/*",
};

const checks: CheckFacts = {
  rulePacks: ["java"],
  spacingMatters: false,
  syntaxFaults: ["bracket", "semicolon"],
  imports: {},
  locals: {
    variable_declarator: (node) =>
      node.parent()?.is("local_variable_declaration") ? ofKind(node.field("name"), "identifier") : [],
  },
  isPrivate: isMarkedPrivate,
  naming: { functions: "camelCase" },
  catchClause: "catch_clause",
  routes: [
    { pattern: /@VERBMapping\(\s*(?:(?:value|path)\s*=\s*)?[{[]?\s*PATH/, when: /Controller\b/ },
    { pattern: /@(?:RequestMapping|Path)\(\s*(?:(?:value|path)\s*=\s*)?[{[]?\s*PATH/, open: true },
  ],
  wireName: /@(?:JsonProperty|SerializedName|SerialName|Json)\((?:\w+ = )?"(?<name>\w[\w-]*)/g,
};

/** `getRate` is `get` and `rate`. */
function accessorParts(name: string): { verb: string; field: string } {
  const [, verb = "", rest = name] = /^(get|set|is|with)(\p{Lu}.*)/u.exec(name) ?? [];
  return { verb, field: rest.charAt(0).toLowerCase() + rest.slice(1) };
}

/** Lombok writes the accessors of a field, and the parts of a builder, once they are no longer written by hand. */
async function isLomboks(workspace: Workspace, { file, name, kind, parent }: Declaration): Promise<boolean> {
  const head = kind === "constant" ? undefined : await workspace.headFile(file.path);
  if (!head?.code.includes("lombok.")) return false;
  const { field } = accessorParts(name);
  // A flag may bear the `is` of its getter.
  const spellings = [field, `is${field}`].map((one) => one.toLowerCase());
  const hasField = head.declarations.some((one) => one.kind === "field" && spellings.includes(one.name.toLowerCase()));
  return (kind === "function" && hasField) || /build|^log$/i.test(name) || /Builder$/.test(parent?.name ?? "");
}

export const java: Facts = {
  grammar: "@ast-grep/lang-java",
  extensions: ["java"],
  family: "jvm",
  // The grammar lacks `import module`. Respelled, the word is the start of a package's name.
  forGrammar: (text) => text.replace(/(?<=^import module) (?=\w)/gm, "."),
  declarations: {
    package_declaration: { kind: "namespace", name: "scoped_identifier|identifier" },
    class_declaration: javaType,
    interface_declaration: javaType,
    enum_declaration: javaType,
    record_declaration: javaType,
    annotation_type_declaration: javaType,
    object_creation_expression: { kind: "type", when: "class_body", bases: "type", body: "class_body" },
    method_declaration: { kind: "function" },
    constructor_declaration: { kind: "function" },
    lambda_expression: { kind: "function" },
    enum_constant: { kind: "constant" },
    variable_declarator: { kind: "variable", type: "../type", when: "../type", whole: ".." },
    enhanced_for_statement: { kind: "variable", each: "value", binds: true },
    instanceof_expression: { kind: "variable", type: "right", when: "name" },
    resource: { kind: "variable" },
    catch_formal_parameter: { kind: "variable", type: "catch_type" },
  },
  comments: ["line_comment", "block_comment"],
  literals: ["string_literal", "character_literal"],
  imports: { import_declaration: readImport },
  // Lombok is the one annotation processor that adds to a class; the others write new classes.
  generates: {
    inType: /\blombok\b.*|@(Data|Value$|[GS]etter|With|\w*Builder|\w+ArgsConstructor|Delegate)\b.*/gm,
    imported: /^import lombok\./m,
    constructors: /ArgsConstructor|@Data\b|@Value\b/,
    replaces: isLomboks,
  },
  implicitMembers:
    /^(class|this|super|new|length|toString|equals|hashCode|getClass|clone|wait|notify(All)?|values|valueOf|name|ordinal|compareTo|getDeclaringClass|annotationType|entries|copy|component\d+|serializer|Companion|INSTANCE|java\w*)$/,
  modules: "namespace",
  separators: ["::", "."],
  parameterOrder: "type name",
  self: ["this"],
  parent: ["super"],
  builtins: `com java javax org ArithmeticException ArrayIndexOutOfBoundsException AssertionError AutoCloseable
    Boolean Byte CharSequence Character Class ClassCastException ClassNotFoundException Comparable
    Deprecated Double Enum Error Exception Float IllegalArgumentException IllegalStateException
    IndexOutOfBoundsException Integer InterruptedException Iterable Long Math NullPointerException Number
    NumberFormatException Object Override Process ProcessBuilder Runnable Runtime RuntimeException
    SecurityException Short String StringBuffer StringBuilder System Thread ThreadLocal Throwable
    UnsupportedOperationException Void clone equals getClass hashCode notify notifyAll toString var wait`,
  maySupply: ({ name, called }, text) =>
    called && smallInitial.test(name) && /\b(extends|implements|enum)\b/.test(text),
  implicitSelf: true,
  overloads: true,
  argumentTypes: { enforced: true, nominal: true },
  typeFiles: "always",
  callable: ["function", "type"],
  manifests: /\.gradle(\.kts)?$|^pom\.xml$/,
  packageName: smallInitial,
  typeInImport: (module) => module.search(/\.\p{Lu}/u),
  fieldBehind(method) {
    const { verb, field } = accessorParts(method);
    return { get: field, set: field, is: method }[verb];
  },
  isInterface: saysInterface,
  extendsClass: saysExtends,
  marksOverrides: true,
  overrideTakes: "same",
  hidesParameters: never,
  hidesArguments: never,
  seesAllCallees: ({ file }) => !/^import static .*(\*|\.[A-Z]\w*[a-z]\w*);/m.test(file.code),
  constructs: "new",
  hidesConstructors: ({ prefix }) => /\brecord\b/.test(prefix),
  constructorWords: ["super", "this"],
  checks,
};
