export interface Diagnosis {
  name: string;
  /** `warning`: reviews run, but slower or with less. `failed`: they do not run, or cannot approve. */
  status: "ok" | "warning" | "failed";
  detail: string;
  /** What to change. */
  advice?: string;
}

export const ok = (name: string, detail: string): Diagnosis => ({ name, status: "ok", detail });

export const warning = (name: string, detail: string, advice: string): Diagnosis => ({
  name,
  status: "warning",
  detail,
  advice,
});

export const failed = (name: string, detail: string, advice?: string): Diagnosis => ({
  name,
  status: "failed",
  detail,
  advice,
});
