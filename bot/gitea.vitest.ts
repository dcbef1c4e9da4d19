import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["bot/**/*.gitea.test.ts"],
    testTimeout: 600_000,
    // The first run installs Gitea.
    hookTimeout: 900_000,
  },
});
