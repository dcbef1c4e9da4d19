import { stringLiteral } from "../../symbols/index.js";

const templatePath =
  /(^|\/)([\w-]*(templates?|stubs?|snippets?|skeletons?|scaffolds?|archetype-resources)\/|[^/]*\{\{)/i;

/** Where a generator branches: Jinja, Go, Handlebars, ERB, EJS, Velocity, FreeMarker, ytt and `dotnet new`. */
const directive =
  /\{%[-+]?\s*\w|<%[-_]?\s|\{\{[-~]?\s*(#|if |range )|^\s*(\{\{|<#\w|#@ ?\w|#(if|set|foreach) ?\(|\/\/#if\b)/m;
/** `{{ name }}` and `<%= name %>`, but not JSX's `style={{ color }}`. */
const expression = /<%=|(?<![$=])\{\{-?\s*[.$]?[\w.$]+(\s[^{}\n:,]*)?\}\}/;
/** As CMake, Maven, envsubst and release scripts write them. */
const placeholder =
  /@[A-Za-z_][\w.-]*@|(?<![\w$])\$\{[A-Za-z_][\w.:-]*\}|[:,[]\s*\$[A-Z][A-Z_]+\b|#\{\w[\w.]*\}|%[A-Z_]+%/;

/** Whether the file is only the mould of one in its format. Its branches may repeat a key, and it need not parse. */
export const isTemplate = (path: string, text: string): boolean => templatePath.test(path) || directive.test(text);

const unquoted = (text: string) => text.replace(stringLiteral, '""');

/** Whether a file that does not parse at this line still waits for a generator to fill in its values. */
export const awaitsValues = (text: string, faultyLine: string): boolean =>
  expression.test(unquoted(text)) || placeholder.test(unquoted(faultyLine));
