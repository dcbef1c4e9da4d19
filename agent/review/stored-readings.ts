import type { Evidence, Finding } from "../../policies/index.js";
import { widened } from "../../policies/index.js";
import { sha256, unique } from "../../util/index.js";
import type { Share } from "./assign.js";
import { identifiersIn, namesIn, shared } from "./claims/words.js";
import { type Excerpt, excerptsText } from "./excerpt.js";
import { guidelinesFor } from "./inspect.js";
import type { Investigation, Reading } from "./investigate.js";
import { pathsOf, touches, type Unit } from "./plan.js";
import { type Planner, readerOf } from "./planner.js";
import { movedFinding, type Quoted, quotesOf } from "./quotes.js";

/** What is kept for one excerpt. */
interface StoredExcerpt {
  account?: string;
  /** The fingerprints of the findings on it that the model was told to leave out. */
  known: string[];
  /** The confidence of each lead, by fingerprint. */
  leads: Record<string, number>;
  /** The key of the `StoredUnit` in which it was read. */
  unit: string;
  /** The key of the claims on the whole change, as they last stood. So they outlive an edit to any one excerpt. */
  claims: string;
}

interface StoredUnit {
  gaps: string[];
  /** The code beyond its excerpts that the model was shown. */
  quotes: Evidence[];
  /** How many excerpts each of its files had. */
  files: [path: string, count: number][];
  /** The keys of the model's answers. */
  keys: string[];
}

interface StoredClaim {
  finding: Finding & { evidence: Quoted[] };
  /** The key of the unit that made it. */
  unit: string;
  /** The keys of the excerpts that it cites, and of all that could make it true or false. */
  cites: string[];
  needs: string[];
}

export interface Recalled {
  /** The excerpts that need not be read again, and what was made of them. */
  shares: Set<Share>;
  readings: Reading[];
  /** Claims that an edit may have mended, each with the excerpts that could tell. */
  carried: { finding: Finding; shares: Share[] }[];
}

interface Piece {
  share: Share;
  excerpt: Excerpt;
  key: string;
  /** On its changed lines. */
  names: Set<string>;
}

/** An edit this near to a finding's evidence may have mended it. */
const reach = 20;

const idOf = ({ fingerprint, title }: Finding) => JSON.stringify([fingerprint, title]);

/**
 * Readings are stored for each excerpt, under a key without line numbers, commits or descriptions. So an edit pays for
 * the excerpts that it touches and a word on each finding that it could change, and a commit or a rebase for nothing.
 */
export class StoredReadings {
  private readonly pieces: Piece[];
  private readonly quotes: ReturnType<typeof quotesOf>;
  /** What holds now: recalled, or read since. */
  private readonly kept = new Map<Piece, StoredExcerpt>();
  private readonly claims = new Map<string, StoredClaim>();

  /** Each share has one excerpt. */
  constructor(
    private readonly planner: Planner,
    shares: Share[],
    task?: string,
  ) {
    const reader = readerOf(planner, task);
    this.quotes = quotesOf(planner.change);
    const counts = new Map<string, number>();
    this.pieces = shares.map((share) => {
      const excerpt = share.unit.excerpts[0] as Excerpt;
      const content = sha256([
        reader,
        excerptsText([excerpt]).replace(/^\d+/gm, ""),
        guidelinesFor(planner, [excerpt.file.path]),
        share.behaviour.map(({ call, before, after }) => [call, before, after]),
        share.leads.map(({ fingerprint }) => fingerprint).sort(),
        share.uses
          .map(({ name, change, uses }) => JSON.stringify([name, change, uses.map(({ text }) => text.trim()).sort()]))
          .sort(),
      ]);
      counts.set(content, (counts.get(content) ?? 0) + 1);
      const names = new Set(excerpt.lines.flatMap(({ kind, text }) => (kind === " " ? [] : identifiersIn(text))));
      return { share, excerpt, names, key: sha256([content, counts.get(content)]) };
    });
  }

  keys(): string[] {
    return this.pieces.map(({ key }) => key);
  }

  /** The readings that still hold, with their lines where they now are. */
  async recall(): Promise<Recalled> {
    const { store, meter } = this.planner.access;
    const { kept } = this;
    const units = new Map<string, StoredUnit | undefined>();
    const unitIfItHolds = async (key: string) => {
      if (!units.has(key)) units.set(key, await this.ifItHolds(await store?.get<StoredUnit>("reading-unit", key)));
      return units.get(key);
    };
    const lists = new Map<string, StoredClaim[] | undefined>();
    for (const piece of this.pieces) {
      const stored = await store?.get<StoredExcerpt>("reading", piece.key);
      if (!stored) continue;
      if (!lists.has(stored.claims))
        lists.set(stored.claims, await store?.get<StoredClaim[]>("reading-claims", stored.claims));
      const isStillKnown = stored.known.every((one) =>
        piece.share.known.some(({ fingerprint }) => fingerprint === one),
      );
      if (isStillKnown && lists.get(stored.claims) && (await unitIfItHolds(stored.unit))) kept.set(piece, stored);
    }

    const keys = new Set(this.keys());
    const unread = this.pieces.filter((piece) => !kept.has(piece));
    const standing = new Map<string, Finding>();
    const carried = new Map<string, Recalled["carried"][number]>();
    for (const claim of [...lists.values()].flatMap((list) => list ?? [])) {
      const { finding, cites, needs } = claim;
      const moved = (await unitIfItHolds(claim.unit)) && (await movedFinding(finding, this.quotes.find));
      const bearing = moved ? this.bearingOn(moved) : [];
      const isAsItWas =
        moved?.evidence.length === finding.evidence.length &&
        needs.every((key) => keys.has(key)) &&
        bearing.every((key) => needs.includes(key));
      if (moved && isAsItWas) {
        standing.set(idOf(finding), moved);
        this.claims.set(idOf(finding), claim);
      } else if (moved && unread.length && this.cited(moved).length) {
        carried.set(idOf(finding), {
          finding: moved,
          shares: unread.flatMap(({ key, share }) => (bearing.includes(key) ? share : [])),
        });
      } else {
        // It is gone, but it may have spoken for other places that it cites.
        for (const piece of this.pieces) if (cites.includes(piece.key)) kept.delete(piece);
      }
    }

    const held = unique([...kept.values()].flatMap(({ unit }) => units.get(unit) ?? []));
    for (const key of new Set(held.flatMap((unit) => unit.keys))) meter?.emit({ type: "reused", key });
    const readings = [...kept].map(
      ([{ excerpt, share }, { account, leads }]): Reading => ({
        accounts: account ? { [excerpt.file.path]: account } : {},
        claims: [],
        leads: share.leads.flatMap((lead) =>
          lead.fingerprint in leads ? { ...lead, confidence: leads[lead.fingerprint] ?? 0 } : [],
        ),
        gaps: [],
      }),
    );
    return {
      shares: new Set([...kept.keys()].map(({ share }) => share)),
      readings: [
        ...readings,
        { accounts: {}, claims: [...standing.values()], leads: [], gaps: held.flatMap(({ gaps }) => gaps) },
      ],
      carried: [...carried].flatMap(([id, one]) => (standing.has(id) ? [] : one)),
    };
  }

  /** Stores the readings of a unit that was read to its end. */
  async keep(unit: Unit, readings: Investigation[]): Promise<void> {
    const { store } = this.planner.access;
    if (!store) return;
    const own = this.pieces.filter(({ excerpt }) => unit.excerpts.includes(excerpt));
    const beyond = readings
      .flatMap(({ shown }) => shown)
      .filter(
        (span) => !span.side && span.fromLine <= span.toLine && !touches(unit, { ...span, toLine: span.fromLine }),
      );
    const stored: StoredUnit = {
      gaps: readings.flatMap(({ gaps }) => gaps),
      quotes: await Promise.all(beyond.map(this.quotes.quote)),
      files: pathsOf(unit).map((path) => [path, this.countOf(path)]),
      keys: readings.flatMap(({ keys }) => keys),
    };
    const key = sha256(stored);
    await store.put("reading-unit", key, stored);

    const claims: StoredClaim[] = [];
    for (const finding of readings.flatMap((reading) => reading.claims)) {
      // A finding that cites no line of the change may follow from any of the unit's.
      const cites = (this.cited(finding).length ? this.cited(finding) : own).map((piece) => piece.key);
      const evidence = await Promise.all(finding.evidence.map(this.quotes.withNeighbours));
      claims.push({
        finding: { ...finding, evidence },
        unit: key,
        cites,
        needs: [...this.bearingOn(finding), ...cites],
      });
    }
    for (const claim of claims) this.claims.set(idOf(claim.finding), claim);
    const leads = Object.fromEntries(
      readings.flatMap((reading) => reading.leads).map((lead) => [lead.fingerprint, lead.confidence]),
    );
    const excerpts = own.map((piece): [Piece, Omit<StoredExcerpt, "claims">] => {
      const { excerpt, share } = piece;
      const account = readings.flatMap(({ accounts }) => accounts[excerpt.file.path] ?? [])[0];
      const known = share.known.flatMap((finding) => (touches(share.unit, finding) ? finding.fingerprint : []));
      return [piece, { account, known, leads, unit: key }];
    });
    await this.put(excerpts, claims);
  }

  /** Once all is read, every excerpt points to the claims that now stand, and so none to one that was mended. */
  settle(): Promise<void> {
    return this.put([...this.kept], [...this.claims.values()]);
  }

  private async put(excerpts: [Piece, Omit<StoredExcerpt, "claims">][], list: StoredClaim[]): Promise<void> {
    const { store } = this.planner.access;
    const claims = sha256(list);
    await store?.put("reading-claims", claims, list);
    for (const [piece, stored] of excerpts) {
      this.kept.set(piece, { ...stored, claims });
      await store?.put("reading", piece.key, { ...stored, claims });
    }
  }

  private countOf(path: string): number {
    return this.pieces.filter(({ excerpt }) => excerpt.file.path === path).length;
  }

  /** An edit is read, with its consumers, wherever it is made. Nobody reads one that is taken back, or a new base. */
  private async ifItHolds(unit?: StoredUnit): Promise<StoredUnit | undefined> {
    if (!unit || unit.files.some(([path, count]) => this.countOf(path) < count)) return undefined;
    const places = await Promise.all(unit.quotes.map((quote) => this.countOf(quote.path) || this.quotes.find(quote)));
    return places.every(Boolean) ? unit : undefined;
  }

  private cited({ evidence }: Finding): Piece[] {
    return this.pieces.filter(({ share }) => evidence.some((span) => touches(share.unit, span)));
  }

  /** The keys of the excerpts that are near a finding's evidence, or that change a line with a name that it is about. */
  private bearingOn({ evidence, title, why, fix }: Finding): string[] {
    const subject = namesIn(title);
    const names = subject.length ? subject : namesIn(`${why} ${fix}`);
    const near = evidence.map((span) => widened(span, reach));
    return this.pieces.flatMap((piece) =>
      shared(names, piece.names) || near.some((span) => touches(piece.share.unit, span)) ? piece.key : [],
    );
  }
}
