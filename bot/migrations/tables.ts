import { type ColumnDefinitionBuilder, sql } from "kysely";
import type { Migration } from "../../agent/store/index.js";

const required = (column: ColumnDefinitionBuilder) => column.notNull();

export const firstTables: Migration = async (db, dialect) => {
  const table = (name: string) => db.schema.createTable(name).addColumn("repo", "text", required);
  const index = (on: string, ...columns: string[]) =>
    db.schema
      .createIndex(`${on}_by_${columns.join("_")}`)
      .on(on)
      .columns(columns);
  const statements = [
    table("jobs")
      .addColumn("number", "integer", required)
      .addColumn("hints", "integer", required)
      .addColumn("claims", "integer", required)
      .addColumn("failures", "integer", required)
      .addColumn("run_at", "bigint")
      .addColumn("not_before", "bigint", required)
      .addColumn("hinted_at", "bigint")
      .addColumn("lease", "text")
      .addColumn("lease_until", "bigint", required)
      .addColumn("error", "text")
      .addColumn("stamp", "text")
      .addPrimaryKeyConstraint("jobs_key", ["repo", "number"]),
    index("jobs", "run_at"),
    table("requests")
      .addColumn("number", "integer", required)
      .addColumn("head", "text")
      .addColumn("state", "text", required)
      .addPrimaryKeyConstraint("requests_key", ["repo", "number"]),
    table("repositories")
      .addColumn("served_since", "bigint", required)
      .addColumn("next_poll", "bigint", required)
      .addPrimaryKeyConstraint("repositories_key", ["repo"]),
    table("dismissals")
      .addColumn("id", "text", required)
      .addColumn("number", "integer")
      .addColumn("data", "text", required)
      .addPrimaryKeyConstraint("dismissals_key", ["repo", "id"]),
    table("reports")
      .addColumn("commit", "text", required)
      .addColumn("name", "text", required)
      .addColumn("failed", "integer", required)
      .addColumn("hash", "text", required)
      .addColumn("at", "bigint", required)
      .addColumn("text", "text", required)
      .addPrimaryKeyConstraint("reports_key", ["repo", "commit", "name"]),
    db.schema
      .createTable("traces")
      .addColumn("review", "text", (column) => column.primaryKey())
      .addColumn("at", "bigint", required)
      .addColumn("bytes", "integer", required)
      .addColumn("events", "text", required),
    table("audit")
      .addColumn("id", dialect === "postgres" ? "bigserial" : "integer", (column) => column.primaryKey())
      .addColumn("at", "bigint", required)
      .addColumn("kind", "text", required)
      .addColumn("number", "integer")
      .addColumn("review", "text")
      .addColumn("finding", "text")
      .addColumn("rule", "text")
      .addColumn("data", "text", required),
    index("audit", "kind", "at"),
    index("audit", "repo", "number"),
    index("audit", "review"),
    index("audit", "finding"),
  ];
  for (const statement of statements) await statement.execute();

  const complaint = "'the audit record is append-only'";
  const guards =
    dialect === "postgres"
      ? [
          `create function audit_refuse() returns trigger language plpgsql as $$ begin raise ${complaint}; end $$`,
          "create trigger audit_guard before update or delete or truncate on audit execute function audit_refuse()",
        ]
      : ["update", "delete"].map(
          (verb) =>
            `create trigger audit_no_${verb} before ${verb} on audit begin select raise(abort, ${complaint}); end`,
        );
  for (const guard of guards) await sql.raw(guard).execute(db);
};

export const sharedStatuses: Migration = async (db) => {
  await db.schema
    .createTable("statuses")
    .addColumn("repo", "text", required)
    .addColumn("commit", "text", required)
    .addColumn("number", "integer", required)
    .addColumn("counted", "integer", required)
    .addPrimaryKeyConstraint("statuses_key", ["repo", "commit", "number"])
    .execute();
  await db.schema.createIndex("statuses_by_repo_number").on("statuses").columns(["repo", "number"]).execute();
  await sql`insert into statuses select repo, head, number, 1 from requests where head is not null`.execute(db);
  await db.schema
    .alterTable("jobs")
    .addColumn("glanced", "integer", (column) => column.notNull().defaultTo(0))
    .execute();
};

/** It amended a part of each request's state that `requestRecords` drops. A database counts its steps, so it stays. */
export const statusTargets: Migration = async () => {};

export const operatorTables: Migration = async (db) => {
  const statements = [
    db.schema.alterTable("jobs").renameColumn("glanced", "checked"),
    db.schema.alterTable("jobs").renameColumn("stamp", "polled"),
    db.schema.alterTable("jobs").addColumn("waits_for", "text"),
    db.schema.alterTable("repositories").addColumn("settings", "text"),
    db.schema
      .createTable("notes")
      .addColumn("repo", "text", required)
      .addColumn("id", "text", required)
      .addColumn("data", "text", required)
      .addPrimaryKeyConstraint("notes_key", ["repo", "id"]),
    db.schema
      .createTable("health")
      .addColumn("worker", "text", required)
      .addColumn("part", "text", required)
      .addColumn("problem", "text")
      .addColumn("at", "bigint", required)
      .addPrimaryKeyConstraint("health_key", ["worker", "part"]),
    db.schema
      .createTable("answers")
      .addColumn("repo", "text", required)
      .addColumn("key", "text", required)
      .addColumn("review", "text", required)
      .addPrimaryKeyConstraint("answers_key", ["repo", "key"]),
  ];
  for (const statement of statements) await statement.execute();
};
