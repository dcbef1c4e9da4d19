import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    exclude: ["node_modules", "dist", "examples", "**/fixtures/**", "**/*.gitea.test.ts"],
    // Tests start real programs (git, compilers, llama.cpp), often on two shared cores.
    testTimeout: 120_000,
    hookTimeout: 300_000,
  },
});
