import { getOrCompute } from "../../../util/index.js";

/** Who asks, from the widest group to the narrowest, such as a client and one of its reviews. */
export type Asker = string[];

export class QueueFull extends Error {
  constructor(readonly retryAfterSeconds: number) {
    super(`the queue is full; try again in ${retryAfterSeconds} s`);
  }
}

interface Ticket {
  start(): void;
  refuse(reason: unknown): void;
}

/** A group of askers, or with no members, one asker. Its counts include its members'. */
interface Party {
  members: Map<string, Party>;
  tickets: Ticket[];
  waiting: number;
  running: number;
  /** Milliseconds of slot time that it has had above an equal share. */
  balance: number;
  activeAt: number;
  /** Slots kept for its next request. Each function gives one up. */
  kept: (() => void)[];
}

/** Balances fade over this time, and an idle party is forgotten after it. */
const memoryMs = 120_000;

const newParty = (): Party => ({
  members: new Map(),
  tickets: [],
  waiting: 0,
  running: 0,
  balance: 0,
  activeAt: Date.now(),
  kept: [],
});

/**
 * Shares slots by time used, not by requests: a free slot goes to the group that has had least, and in it to the member
 * that has had least. When more than `limit` requests wait, the asker with the most loses its newest.
 */
export class FairQueue {
  private slots = 1;
  private readonly root = newParty();
  private countedAt = Date.now();
  private recentLongestMs = 0;

  constructor(private readonly limit = Infinity) {}

  get waiting(): number {
    return this.root.waiting;
  }

  get running(): number {
    return this.root.running;
  }

  resize(slots: number): void {
    this.slots = slots;
    this.dispatch();
  }

  async run<T>(asker: Asker, signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    signal?.throwIfAborted();
    this.countTime();
    const line = this.lineOf(asker);
    const turn = this.wait(line, signal);
    last(line).kept[0]?.();
    this.dispatch();
    if (this.waiting > this.limit) this.shed();
    await turn;

    const startedAt = Date.now();
    try {
      return await work();
    } finally {
      this.recentLongestMs = Math.max(Date.now() - startedAt, this.recentLongestMs * 0.95);
      this.finish(line);
    }
  }

  private lineOf(asker: Asker): Party[] {
    const line = [this.root];
    for (const name of asker) line.push(getOrCompute(last(line).members, name, newParty));
    return line;
  }

  private wait(line: Party[], signal?: AbortSignal): Promise<void> {
    const { tickets } = last(line);
    return new Promise((resolve, reject) => {
      const onAbort = () => ticket.refuse(signal?.reason);
      const leave = () => {
        this.countTime();
        signal?.removeEventListener("abort", onAbort);
        tickets.splice(tickets.indexOf(ticket), 1);
        add(line, "waiting", -1);
      };
      const ticket: Ticket = {
        start() {
          leave();
          add(line, "running", 1);
          resolve();
        },
        refuse(reason) {
          leave();
          reject(reason);
        },
      };
      signal?.addEventListener("abort", onAbort);
      tickets.push(ticket);
      add(line, "waiting", 1);
    });
  }

  /**
   * A review asks its next question a moment after each answer. Were its slot given away in that moment, every short
   * step would wait behind someone's long one, and lose its KV prefix too. So while it is owed time, it keeps the slot.
   */
  private finish(line: Party[]): void {
    this.countTime();
    const party = last(line);
    const release = () => {
      this.countTime();
      add(line, "running", -1);
      this.dispatch();
    };
    add(line, "waiting", 1);
    const isOwed = this.waiting > 1 && party.tickets.length === 0 && this.pick(hasHadLess) === party;
    add(line, "waiting", -1);
    if (!isOwed) release();
    else {
      const giveUp = () => {
        clearTimeout(timer);
        party.kept.splice(party.kept.indexOf(giveUp), 1);
        release();
      };
      const timer = setTimeout(giveUp, Math.min(this.recentLongestMs / 10, 1000));
      party.kept.push(giveUp);
    }
  }

  private dispatch(): void {
    while (this.running < this.slots && this.waiting) this.pick(hasHadLess).tickets[0]?.start();
  }

  private shed(): void {
    const seconds = Math.min(Math.max(Math.ceil(this.recentLongestMs / 1000), 1), 60);
    last(this.pick(hasMoreWaiting).tickets).refuse(new QueueFull(seconds));
  }

  /** The waiting asker that comes first at each level. */
  private pick(beats: (newer: Party, older: Party) => boolean): Party {
    let party = this.root;
    while (party.members.size) {
      const waiting = [...party.members.values()].filter((member) => member.waiting);
      party = waiting.reduce((best, member) => (beats(member, best) ? member : best));
    }
    return party;
  }

  private countTime(): void {
    const now = Date.now();
    if (now > this.countedAt) charge(this.root, now - this.countedAt, now);
    this.countedAt = now;
  }
}

function charge(group: Party, elapsedMs: number, now: number): void {
  const isActive = (party: Party) => party.waiting + party.running > 0;
  const equalShare = group.running / [...group.members.values()].filter(isActive).length;
  for (const [name, member] of group.members) {
    member.balance *= Math.exp(-elapsedMs / memoryMs);
    if (isActive(member)) {
      member.balance += elapsedMs * (member.running - equalShare);
      member.activeAt = now;
    } else if (now - member.activeAt > memoryMs) group.members.delete(name);
    charge(member, elapsedMs, now);
  }
}

function add(line: Party[], count: "waiting" | "running", change: number): void {
  for (const party of line) party[count] += change;
}

const hasHadLess = (newer: Party, older: Party) => newer.balance < older.balance;
const hasMoreWaiting = (newer: Party, older: Party) => newer.waiting >= older.waiting;
const last = <T>(items: T[]) => items.at(-1) as T;
