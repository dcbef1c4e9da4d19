export interface Diagnosis {
  name: string;
  /** `warning`: reviews run, but slower or with less. `failed`: they do not run, or cannot approve. */
  status: "ok" | "warning" | "failed";
  detail: string;
  /** What to change. */
  advice?: string;
}

const diagnosis =
  (status: Diagnosis["status"]) =>
  (name: string, detail: string, advice?: string): Diagnosis => ({ name, status, detail, advice });

export const ok = diagnosis("ok");
export const warning = diagnosis("warning");
export const failed = diagnosis("failed");
