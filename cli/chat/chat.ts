import { Discussion, wordsOnly } from "../../agent/chat/index.js";
import { noUsage } from "../../agent/conversation/index.js";
import type { Model } from "../../agent/model/index.js";
import { findingRow, leftOutNote, numbered, phaseTexts } from "../../agent/report/index.js";
import { asideNames, asides } from "../../agent/report/wording.js";
import { type Dismissal, standingOf } from "../../agent/review/index.js";
import { dismissalFor } from "../../agent/review/waivers.js";
import type { Memory } from "../../app/memory/index.js";
import type { Session } from "../../app/session.js";
import type { Finding } from "../../policies/index.js";
import { InputError } from "../../util/index.js";
import type { Input } from "./input.js";
import { newState, type State } from "./saved.js";
import type { Screen } from "./screen.js";
import { identityNow, isLocal, openSubject, type Subject } from "./subject.js";

/** What the requests of one chat share: the saved state, and what is open for it. */
export class Chat {
  state = newState();
  readonly usage = noUsage();
  private dismissed: Dismissal[] = [];
  private subject: Subject | undefined;
  private talk: Discussion | undefined;
  private lastWarnedOf: string | undefined;
  private standing?: Awaited<ReturnType<typeof standingOf>>;

  constructor(
    readonly repo: string,
    readonly session: Session,
    readonly memory: Memory,
    readonly screen: Screen,
    readonly input: Input,
  ) {}

  /** The change that questions are about. It follows the files until it is reviewed, and then stays as reviewed. */
  async current({ quiet = false } = {}): Promise<Subject> {
    const { target, review } = this.state;
    if (this.subject && review && quiet) return this.subject;
    if (this.subject) {
      const now = isLocal(target) ? await identityNow(target, this.repo).catch(() => "unknown") : undefined;
      if (!now || now === this.subject.identity) return this.subject;
      if (review) {
        if (now !== this.lastWarnedOf) {
          this.screen.say(
            'Files have changed. Answers are about the reviewed version until you say "review".',
            "yellow",
          );
        }
        this.lastWarnedOf = now;
        return this.subject;
      }
    }
    const subject = await openSubject(target, this.repo, this.session);
    const leftOut = !review && !quiet && leftOutNote(subject.change);
    if (leftOut) this.screen.say(leftOut, "yellow");
    if (review && subject.identity !== this.state.identity) {
      this.screen.say('The change is no longer what was reviewed, so its findings are gone. Say "review".', "yellow");
    }
    await this.moveTo(this.state, subject);
    return subject;
  }

  /** What was read from another version of the code is forgotten; what was said is kept. */
  async moveTo(state: State, subject?: Subject): Promise<void> {
    await this.close();
    [this.state, this.subject, this.talk] = [state, subject, undefined];
    if (!subject || subject.identity === state.identity) return;
    Object.assign(state, {
      identity: subject.identity,
      review: undefined,
      applied: [],
      turns: state.turns.map(wordsOnly),
    });
  }

  conversation({ change, tools }: Subject, model: Model, trusted: boolean): Discussion {
    this.talk ??= new Discussion(
      { change, tools, model, trusted, places: this.state.review?.findings },
      this.state.turns,
    );
    return this.talk;
  }

  /** The model, and why it is not to be trusted if it failed its first-use check. */
  async model(signal: AbortSignal) {
    const { model, store, trustModel } = this.session;
    if (!model) throw new InputError("that needs a model, and this chat was started with --no-model");
    // A download draws its own bar, so it comes before any line of ours.
    await model.info(signal);
    if (!this.standing && !trustModel) this.screen.wait(phaseTexts["check-model"]);
    this.standing ??= await standingOf({ model, store, trustModel, signal });
    return { model, ...this.standing };
  }

  findings(): Finding[] {
    if (!this.state.review) throw new InputError('nothing has been reviewed yet; say "review"');
    return numbered(this.state.review);
  }

  finding(number: number): Finding {
    const all = this.findings();
    const found = all[number - 1];
    if (found) return found;
    throw new InputError(
      `there is no finding ${number}; ${all.length ? `the last is ${all.length}` : "there are none"}`,
    );
  }

  numberOf(finding: Finding): number {
    return this.findings().indexOf(finding) + 1;
  }

  rowOf(finding: Finding, remark?: string): string {
    return findingRow(finding, `${this.numberOf(finding)}.`, this.screen.options(), remark);
  }

  confirm(question: string): Promise<boolean> {
    return this.input.confirm(`${question} [y/N]`);
  }

  isInFocus({ category }: Finding): boolean {
    return !this.state.focus || category === this.state.focus;
  }

  /** What has become of a finding. Its number stays the same. */
  fateOf(finding: Finding): "dismissed" | "fixed" | undefined {
    if (this.state.applied.some(({ fingerprint }) => fingerprint === finding.fingerprint)) return "fixed";
    return this.dismissalOf(finding) && "dismissed";
  }

  /** Why something that has a number is not among the review's findings. */
  doubtAbout(finding: Finding): string | undefined {
    const name = asideNames.find((one) => this.state.review?.[one]?.includes(finding));
    return name && asides[name];
  }

  /** Another terminal or the editor may have dismissed something since. */
  async readDismissals(): Promise<void> {
    this.dismissed = await this.memory.dismissals();
  }

  dismissals(): Dismissal[] {
    return [...this.dismissed, ...this.state.dismissals];
  }

  dismissalOf(finding: Finding): Dismissal | undefined {
    return dismissalFor(finding, this.dismissals());
  }

  async close(): Promise<void> {
    await this.subject?.close();
  }
}
