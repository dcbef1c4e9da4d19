import { defineConfig, type Plugin, type TestProjectInlineConfiguration, type TestUserConfig } from "vitest/config";

/** A test's file name gives its tier. Each tier may use the helpers of those before it. */
const helpersOf = {
  system: /\/(testing\/(cli|installed)|bot\/testing\/bot)\.ts$/,
  model: /\/scripts\/small-model\//,
};

/** Fails a misnamed test on every machine, and not only on one that lacks what the test needs. */
const refuse = (name: keyof typeof helpersOf): Plugin => ({
  name: `refuse-${name}-helpers`,
  load(id) {
    if (helpersOf[name].test(id)) throw new Error(`A test that uses ${id} must be named *.${name}.test.ts`);
  },
});

const tier = (test: TestUserConfig, ...plugins: Plugin[]): TestProjectInlineConfiguration => ({
  extends: true,
  plugins,
  test,
});

export default defineConfig({
  test: {
    exclude: ["node_modules", "dist", "examples", "**/fixtures/**"],
    maxWorkers: "100%",
    // Tests start real programs (git, compilers, llama.cpp), often on two shared cores.
    testTimeout: 120_000,
    hookTimeout: 300_000,
    projects: [
      tier(
        { name: "unit", exclude: ["**/*.{system,model,gitea}.test.ts"], isolate: false, sequence: { groupOrder: 1 } },
        refuse("system"),
        refuse("model"),
      ),
      tier({ name: "system", include: ["**/*.system.test.ts"], sequence: { groupOrder: 2 } }, refuse("model")),
      // One at a time, because llama.cpp's threads spin on every core.
      tier({ name: "model", include: ["**/*.model.test.ts"], fileParallelism: false, sequence: { groupOrder: 3 } }),
      tier({
        name: "gitea",
        include: ["**/*.gitea.test.ts"],
        testTimeout: 600_000,
        // The first run installs Gitea.
        hookTimeout: 900_000,
        sequence: { groupOrder: 4 },
      }),
    ],
  },
});
