import { z } from "zod";
import { Conversation, type ModelAccess } from "../../agent/conversation/index.js";
import { prompt } from "../../agent/prompt.js";
import { placeOf } from "../../agent/report/index.js";
import { type Finding, quoteOf, reaches } from "../../policies/index.js";
import { matchesGlob } from "../../util/glob.js";
import { append, type Where } from "../audit/index.js";
import type { Database } from "../database.js";
import { hintOpen } from "../jobs/index.js";
import { yieldsToNotes } from "./dismissals.js";

/** A reviewer's reason for a dismissal, kept for the whole repository. It reaches as far as that finding's category and severity. */
export interface Note extends Pick<Finding, "category" | "severity"> {
  id: string;
  text: string;
  by: string;
  /** A path or glob. */
  paths: string;
  /** The title of the finding that it answered. */
  about: string;
  /** The comment that made it. */
  url: string;
}

export type KeptNote = Note & { repo: string };

/** Without `repo`, those of every repository. */
export async function notesOf(db: Database, repo?: string): Promise<KeptNote[]> {
  const all = db.selectFrom("notes").select(["repo", "data"]).orderBy("repo").orderBy("id");
  const rows = await (repo ? all.where("repo", "=", repo) : all).execute();
  return rows.map((row) => ({ ...JSON.parse(row.data), repo: row.repo }));
}

export async function addNote(db: Database, repo: string, note: Note): Promise<void> {
  await db
    .insertInto("notes")
    .values({ repo, id: note.id, data: JSON.stringify(note) })
    .execute();
}

/** A note is a fact of every request in its repository, so they are all woken. */
export async function removeNote(
  db: Database,
  where: Where,
  { repo: _, ...note }: Note & { repo?: string },
  by: string,
) {
  await db.deleteFrom("notes").where("repo", "=", where.repo).where("id", "=", note.id).execute();
  await append(db, where, [{ kind: "note", data: { ...note, by, action: "removed" } }]);
  await hintOpen(db, where.repo);
}

/**
 * The first note that the model takes to answer the finding. Notes are shown only here, after the review: among its
 * guidelines, one could talk the model out of a security finding, and no one would see that it had.
 */
export async function noteAnswering(
  finding: Finding,
  notes: Note[],
  access: () => Promise<ModelAccess>,
): Promise<Note | undefined> {
  if (!yieldsToNotes(finding)) return undefined;
  const { title, why } = finding;
  const applies = (note: Note) => reaches(note, finding) && matchesGlob(finding.path, [note.paths]);
  for (const note of notes.filter(applies)) {
    const values = {
      note: note.text,
      about: note.about,
      place: placeOf(finding),
      code: quoteOf(finding),
      title,
      why,
    };
    const schema = z.object({ answered: z.enum(["no", "yes"]) });
    const { answer } = await new Conversation(await access()).ask({
      text: prompt("standing-note", values),
      schema,
      maxTokens: 20,
    });
    if (answer.answered === "yes") return note;
  }
  return undefined;
}
