title: Measure idle time more finely
variant: unit
claim: "`idleTime` now returns milliseconds, but src/sweeper.ts compares it with a limit in seconds, so sessions are closed after under two seconds."
changed:
  path: src/session.ts
  text: |
    export interface Session {
      id: string;
      lastSeen: number;
    }

    /** How long the session has been quiet, in seconds. */
    export function idleTime(session: Session, now: number): number {
      return Math.floor((now - session.lastSeen) / 1000);
    }
  from: |2
    /** How long the session has been quiet, in seconds. */
    export function idleTime(session: Session, now: number): number {
      return Math.floor((now - session.lastSeen) / 1000);
  to: |2
    /** How long the session has been quiet, in milliseconds. */
    export function idleTime(session: Session, now: number): number {
      return now - session.lastSeen;
caller:
  path: src/sweeper.ts
  text: |
    import { idleTime, type Session } from "./session.js";

    const LIMIT = 30 * 60;

    export function sessionsToClose(sessions: Session[], now: number): Session[] {
      return sessions.filter((session) => idleTime(session, now) > LIMIT);
    }
  fault: "idleTime(session, now) > LIMIT"
  twin:
    from: |2
      const LIMIT = 30 * 60;

      export function sessionsToClose(sessions: Session[], now: number): Session[] {
        return sessions.filter((session) => idleTime(session, now) > LIMIT);
    to: |2
      const CAPACITY = 1800;

      export function sessionsToClose(sessions: Session[], now: number): Session[] {
        return [...sessions].sort((a, b) => idleTime(a, now) - idleTime(b, now)).slice(CAPACITY);
