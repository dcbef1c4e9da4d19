import { splitText } from "../source/brackets.js";
import { anyLetters, pathSign } from "../source/letters.js";

interface TypeText {
  /** `pkg.Cart<T>` gives `["pkg", "Cart"]`. Empty for an array or slice; an empty first part is the root namespace. */
  path: string[];
  /** What it holds, if it is a container. */
  element?: string;
}

const qualifiers =
  /\b(const|final|mut|dyn|impl|struct|enum|union|class|readonly|volatile|ref|out|in|this|typeof|public|private|protected|params|scoped)\s+|\b(some|any|inout) (?=[A-Z])|'\w+\s*|\bconst\b/g;
/** For patterns: what the languages call their plain values. */
export const plainTypes = {
  string: "str|[Ss]tring",
  number: "u?int\\d*|long|short|float\\d*|double|number",
  boolean: "bool(ean)?",
};

const nothing = /^(None|null|undefined|nil|void|false)$/;

/** Reads a type as written in any of the languages. Undefined where it names no single type. */
export function readType(written: string): TypeText | undefined {
  let text = written.replace(qualifiers, "").replace(/^[\s:*&?"']+|[\s*&?!"']+$/g, "");
  // Of several results the first is the value: `(*Cart, error)`.
  if (text.startsWith("(")) text = anyLetters(/^\((?:\w+\s+)?\*?([^,()]*)/).exec(text)?.[1] ?? "";
  const element = /^(?:\[\w*\]|map\[.*?\]|\.\.\.)(.*)$|^(.*)\[\]$|^\[(.*)\]$/s.exec(text);
  if (element) return { path: [], element: element[1] ?? element[2] ?? element[3] };
  const choices = /[<[]/.test(text.split("|")[0] ?? "") && !/[>\]]\s*\|/.test(text) ? [text] : text.split("|");
  const [only, ...others] = choices.map((choice) => choice.trim()).filter((choice) => !nothing.test(choice));
  const [, name, inside] =
    anyLetters(/^([\w$.:\\]+?)(?:::)?(?:[<[](.*)[>\]])?(?:\(.*|\s+(?:\+|by\s).*)?$/s).exec(only ?? "") ?? [];
  if (!name || others.length) return undefined;
  const path = name.split(pathSign);
  const items = splitText(inside ?? "");
  return { path, element: /map$|^dict|^Record$|Dictionary$/i.test(name) ? items.at(-1) : items[0] };
}

/** Types whose members are those of what they hold, once it is awaited, unwrapped or pointed through. */
export const transparent =
  /^(Promise|Task|ValueTask|Awaitable|Optional|Option|Result|Box|Arc|Rc|Cow|Ref|RefMut|Pin|Readonly|Partial|Mocked|Annotated|ClassVar|Final|[Tt]ype|(unique|shared)_ptr|optional)$/;

/** Members of containers that give what they hold. */
export const givesElement =
  /^(get|Get|at|[Ff]irst|[Ll]ast|FirstOrDefault|Single|getFirst|pop|[Vv]alue|Result|Object|orElse(Throw|Get)?|unwrap(_or\w*)?|expect|block|join|find|front|back|lock|borrow(_mut)?)$/;

/** Members that give the same thing again, for our purpose. */
export const givesSame =
  /^(await|clone|cloned|copied|as_ref|as_mut|as_deref|to_owned|unwrap(_or\w*)?|expect|map_err|ok|ok_or(_else)?|(with_)?context|iter|iter_mut|into_iter|values|Values|stream|filter|Where|ConfigureAwait|AsNonNull|dup|freeze)$/;

/** Type parameters and types that say nothing. */
export const saysNothing = /^([A-Z]|T[A-Z]\w*|[Aa]ny|unknown|object|mixed|dynamic|_)$/;

export const inferred = /^:?\s*(var|auto|const auto)\W*$/;
