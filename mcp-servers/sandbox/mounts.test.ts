import { expect, it } from "vitest";
import { mountedCache } from "./mounts.js";

it("finds a cache in the folder above it, and prefers one named after the project's folder", () => {
  const mounts = ["/deps/web/node_modules", "/deps/api/node_modules/", "/ci/go/pkg"];
  expect(mountedCache(mounts, "node_modules", ["api/src", "api"])).toBe("/deps/api/node_modules");
  expect(mountedCache(mounts, "node_modules", ["cli"])).toBe("/deps/web/node_modules");
  expect(mountedCache(mounts, "node_modules", [""])).toBe("/deps/web/node_modules");
  expect(mountedCache(mounts, "pkg/mod")).toBe("/ci/go/pkg/mod");
  expect(mountedCache(mounts, ".m2/repository")).toBeUndefined();
});
