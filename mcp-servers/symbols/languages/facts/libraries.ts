import { readdir } from "node:fs/promises";
import { join } from "node:path";

/** One way to install a project's libraries. */
export interface Libraries {
  /** A project folder that has this file or folder uses it. */
  marker: string;
  /** What holds them: a folder of this name in the repository, or a cache at this path in the user's home. */
  within: { folder: string } | { cache: string };
  /** Where a library may be, by the name under which code imports it. `manifest` gives the marker's text. */
  places(library: string, project: string, manifest: () => Promise<string>): Promise<string[]> | string[];
}

export const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);

export const vendorFolder: Libraries = {
  marker: "vendor",
  within: { folder: "vendor" },
  places: (library, project) => [join(project, "vendor", library.replaceAll("\\", "/"))],
};
