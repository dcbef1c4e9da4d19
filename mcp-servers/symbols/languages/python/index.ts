import { anyLetters } from "../../source/letters.js";
import { never } from "../facts/calls.js";
import type { Facts } from "../facts/index.js";
import { checks, makesNames } from "./checks.js";
import { modules } from "./modules.js";

const constructorName = "__init__";

const decorated = "../decorator/..";

export const python: Facts = {
  grammar: "@ast-grep/lang-python",
  extensions: ["py", "pyi"],
  family: "python",
  functionKeyword: "def",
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

  generates: {
    inModule: new RegExp(
      String.raw`(^(def )?__getattr__\b|${makesNames.source}|\blazy\w*\.attach\w*\().*|\b__path__\b|global_enum`,
      "gm",
    ),
    inType: anyLetters(
      /\bdef __getattr\w*|\bsetattr\(.*|\b__dict__\b.*|\bvars\(self\).*|\b(BaseModel|TypedDict|NamedTuple)\b(?=.*\):)|\bmetaclass=(?!(abc\.)?ABCMeta).*|^[ \t]*@(?!(dataclasses\.)?dataclass\b)[\w.]+(?=(\([^@]*?\))?\n\s*class )/gm,
    ),
    constructors: /@\w*(\.\w+)?(dataclass|define)/,
  },
  implicitMembers: anyLetters(
    /^(__\w+__|_\w+__\w+|_(asdict|replace|make|fields|field_defaults)|_\w+_|mro|register|name|value|model_\w+)$/,
  ),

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
  constructorName,
  namedArgument: anyLetters(/^(\w+)\s*=(?!=)/),
  dynamic: true,
  catchAll: /^__getattr(ibute)?__$/,
  argumentTypes: {},
  functionScope: true,
  ...modules,
  // A quoted annotation counts as one too.
  docstrings: {
    opening: /(\n\s*r?("{3}|'{3})|(\w:|->) ["'](?=[A-Z]\w*[a-z]))$/,
    quotes: /^\s*r?("{3}|'{3})\s*("{3}|'{3})?\s*$/,
  },
  unmarkedAbstract: true,
  marksOverrides: false,
  overrideTakes: "any",
  objectParameter: {
    matches: (head, { owner, prefix }) => owner !== undefined && !/@staticmethod/.test(prefix) && !head.startsWith("*"),
    isPassed(receiver, { prefix, owner, parameters, parent }) {
      if (!receiver || receiver.called || /@classmethod/.test(prefix)) return false;
      // In a metaclass, `cls` is the object.
      const inMetaclass = /\((type|[\w.]*Meta)\)/.test(parent?.definition.signature ?? "");
      if (receiver.name === "cls") return parameters?.[0]?.name === "self" && !inMetaclass;
      if (!/^_?[A-Z]/.test(receiver.name)) return false;
      // Only by its spelling does `Config.get()` seem to be called on a subclass, and not on an object.
      return receiver.name === owner || (/[^A-Z_\d]/.test(receiver.name) && "either");
    },
  },
  amendParameter(read, head, at, { file }) {
    if (head === "*" || head === "/") return undefined;
    // A quoted annotation is blank in the code.
    return read.type ? { ...read, type: file.text.slice(at + head.indexOf(":") + 1, at + head.length) } : read;
  },
  hidesParameters: never,
  plainDecorators:
    /^@((\w+\.)?((abstract|static|class)method|overload|override|final|lru_cache|(async)?contextmanager)|functools\.cache)$/,
  hidesArguments: never,
  constructs: "bare",
  hidesConstructors: ({ prefix, members }) =>
    /@|metaclass/.test(prefix) || members.some(({ name }) => name === "__new__"),
  constructorWords: [constructorName],
  checks,
};
