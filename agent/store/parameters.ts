import type { QueryCompiler } from "kysely";

/**
 * The one place where bound values are converted. libsql aborts the process on a boolean; PostgreSQL refuses a NUL
 * in text and SQLite cuts the text there.
 */
function storable(value: unknown): unknown {
  if (typeof value === "boolean") return Number(value);
  if (typeof value === "string") return value.replaceAll("\0", "\uFFFD");
  return value instanceof Date ? value.toISOString() : (value ?? null);
}

export const withStorableParameters = (compiler: QueryCompiler): QueryCompiler => ({
  compileQuery(node, id) {
    const query = compiler.compileQuery(node, id);
    return { ...query, parameters: query.parameters.map(storable) };
  },
});
