import type { Facts, Import } from "./facts.js";

const items = (list: string) =>
  list
    .replace(/[()\\]/g, "")
    .split(",")
    .map((item) => item.trim().split(/\s+as\s+/))
    .filter(([name]) => name);

function readFrom(text: string): Import[] {
  const [, module = "", list = ""] = /^from\s*([\w.]+)\s+import\b(.*)$/s.exec(text) ?? [];
  return items(list).map(([member = "", alias]) =>
    member === "*"
      ? { local: "*", module, exported: true }
      : { local: alias ?? member, module, member, exported: true },
  );
}

const decorated = "../decorator/..";

export const python: Facts = {
  grammar: "@ast-grep/lang-python",
  extensions: ["py", "pyi"],
  family: "python",
  declarations: {
    function_definition: { kind: "function", type: "return_type", decorated },
    lambda: { kind: "function" },
    class_definition: {
      kind: "type",
      decorated,
      bases: "superclasses/identifier+superclasses/attribute+superclasses/subscript",
    },
    assignment: { kind: "variable", name: "left", value: "right" },
    named_expression: { kind: "variable", binds: true },
    as_pattern: { kind: "variable", name: "alias", value: "call", binds: true },
    for_statement: { kind: "variable", name: "left", each: "right", binds: true },
    for_in_clause: { kind: "variable", name: "left", each: "right", whole: "..", binds: true },
  },
  comments: ["comment"],
  literals: ["string_content"],
  imports: {
    import_from_statement: readFrom,
    import_statement: (text) =>
      items(text.slice("import".length)).map(([module = "", alias]) => {
        const top = module.replace(/\..*/, "");
        return alias ? { local: alias, module } : { local: top, module: top };
      }),
  },
  loads: /^[ \t]*(?:from\s+([\w.]+)\s+import\b|import\s+([\w.]+))/gm,
  generates: {
    inModule:
      /^(def )?__getattr__\b.*|\b(globals|locals|vars)\(\).*|\bsys\.(modules|meta_path)\b.*|\b(exec|lazy\w*\.attach\w*)\(.*|\b__path__\b|global_enum/gm,
    inType:
      /\bdef __getattr\w*|\bsetattr\(.*|\b__dict__\b.*|\bvars\(self\).*|\b(BaseModel|TypedDict|NamedTuple)\b(?=.*\):)|\bmetaclass=(?!(abc\.)?ABCMeta).*|^[ \t]*@(?!(dataclasses\.)?dataclass\b)[\w.]+(?=(\([^@]*?\))?\n\s*class )/gm,
  },
  implicitMembers:
    /^(__\w+__|_\w+__\w+|_(asdict|replace|make|fields|field_defaults)|_\w+_|mro|register|name|value|model_\w+)$/,
  modules: "file",
  separators: ["."],
  parameterOrder: "name: type",
  self: ["self", "cls"],
  parent: ["super"],
  builtins: `abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod compile
    complex delattr dict dir divmod enumerate eval exec exit filter float format frozenset getattr globals
    hasattr hash hex id input int isinstance issubclass iter len list locals map max memoryview min next
    object oct open ord pow print property range repr reversed round set setattr slice sorted staticmethod
    str sum super tuple type vars zip __debug__ __doc__ __file__ __import__ __name__ __package__
    ArithmeticError AssertionError AttributeError BaseException BlockingIOError BrokenPipeError
    ConnectionError ConnectionRefusedError ConnectionResetError DeprecationWarning EOFError Ellipsis
    Exception ExceptionGroup FileExistsError FileNotFoundError FutureWarning GeneratorExit IOError
    ImportError IndexError InterruptedError IsADirectoryError KeyError KeyboardInterrupt LookupError
    MemoryError ModuleNotFoundError NameError NotADirectoryError NotImplemented NotImplementedError OSError
    OverflowError PermissionError ProcessLookupError RecursionError RuntimeError RuntimeWarning
    StopAsyncIteration StopIteration SyntaxError SystemExit TimeoutError TypeError UnicodeDecodeError
    UnicodeEncodeError UnicodeError UserWarning ValueError Warning ZeroDivisionError`,
  constructorName: "__init__",
  namedArgument: /^(\w+)\s*=(?!=)/,
  dynamic: true,
  argumentTypes: {},
  functionScope: true,
};
