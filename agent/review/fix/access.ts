import { Meter, type ModelAccess } from "../../conversation/index.js";

/** The access with which patches are written outside a review, or why this model gets none. */
export function accessForFixes(
  { model, scope, doubt }: Pick<ModelAccess, "model" | "scope"> & { doubt?: string },
  { signal, ...metering }: Pick<ModelAccess, "signal"> & ConstructorParameters<typeof Meter>[0],
): ModelAccess | string {
  return doubt ? `${doubt}, so it may not edit files` : { model, scope, signal, meter: new Meter(metering) };
}
