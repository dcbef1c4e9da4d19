import { type Dialect, PostgresDialect } from "kysely";
import pg from "pg";
import { withStorableParameters } from "./parameters.js";

export async function openDialect(url: string): Promise<Dialect> {
  const types = new pg.TypeOverrides();
  // Times, counts and sums, which SQLite also returns as numbers.
  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(pg.types.builtins.NUMERIC, Number);
  const pool = new pg.Pool({
    connectionString: url,
    types,
    connectionTimeoutMillis: 5000,
    query_timeout: 60_000,
    keepAlive: true,
  });
  // Unheard, a dropped connection would end the process. The query that meets it reports it.
  pool.on("error", () => {});
  pool.on("connect", (client) => client.on("error", () => {}));
  return new (class extends PostgresDialect {
    override createQueryCompiler() {
      return withStorableParameters(super.createQueryCompiler());
    }
  })({ pool });
}
