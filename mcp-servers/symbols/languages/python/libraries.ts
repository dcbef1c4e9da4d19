import { join } from "node:path";
import { type Libraries, namesIn } from "../facts/libraries.js";

/** What people call the folder of a virtual environment. */
export const environmentNames = [".venv", "venv", "env"];

/** Where a virtual environment may keep its packages. */
export async function sitePackages(environment: string): Promise<string[]> {
  const versions = (await namesIn(join(environment, "lib"))).map((version) => join("lib", version));
  return [...versions, "Lib"].map((folder) => join(environment, folder, "site-packages"));
}

export const libraries = environmentNames.map(
  (environment): Libraries => ({
    marker: join(environment, "pyvenv.cfg"),
    within: { folder: "site-packages" },
    async places(library, project) {
      const [top = ""] = library.split(".");
      const folders = await sitePackages(join(project, environment));
      return folders.flatMap((folder) => [join(folder, top), join(folder, `${top}.py`)]);
    },
  }),
);
