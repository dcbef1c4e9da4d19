/** What the model is shown. */
export const variants = {
  full: { withContext: true, withRuleText: true },
  "no-context": { withContext: false, withRuleText: true },
  "no-rule-text": { withContext: true, withRuleText: false },
  bare: { withContext: false, withRuleText: false },
};
export type Variant = keyof typeof variants;
