title: Return the outcome of saving a draft
variant: error-behaviour
claim: "`saveDraft` now returns false instead of throwing, but src/editor.ts ignores the result and deletes the only copy after a failed save."
changed:
  path: src/drafts.ts
  text: |
    export interface Remote {
      put(key: string, text: string): Promise<{ ok: boolean }>;
    }

    export async function saveDraft(remote: Remote, id: string, text: string): Promise<boolean> {
      const response = await remote.put(`drafts/${id}`, text);
      if (!response.ok) throw new Error(`could not save draft ${id}`);
      return true;
    }
  from: |2
      if (!response.ok) throw new Error(`could not save draft ${id}`);
      return true;
  to: "  return response.ok;\n"
caller:
  path: src/editor.ts
  text: |
    import { type Remote, saveDraft } from "./drafts.js";

    export async function syncAll(remote: Remote, unsaved: Map<string, string>): Promise<void> {
      for (const [id, text] of unsaved) {
        const saved = await saveDraft(remote, id, text).then(() => true, () => false);
        if (saved) unsaved.delete(id);
      }
    }
  fault: "const saved = await saveDraft(remote, id, text).then(() => true, () => false);\n    if (saved) unsaved.delete(id);"
  twin:
    from: ".then(() => true, () => false)"
    to: ".catch(() => false)"
