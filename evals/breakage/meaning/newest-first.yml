title: List the newest releases first
variant: meaning
claim: "`listReleases` now puts the newest first, but lib/updater.js still takes the last element, so it installs the oldest release."
changed:
  path: lib/releases.js
  text: |
    export function listReleases(feed) {
      return feed.filter((release) => !release.draft).sort((a, b) => a.publishedAt - b.publishedAt);
    }
  from: "a.publishedAt - b.publishedAt"
  to: "b.publishedAt - a.publishedAt"
caller:
  path: lib/updater.js
  text: |
    import { listReleases } from "./releases.js";

    export async function update(feed, installer) {
      const releases = listReleases(feed);
      if (releases.length === 0) return;
      const latest = releases[releases.length - 1];
      await installer.install(latest.url);
    }
  fault: "const releases = listReleases(feed);\n  if (releases.length === 0) return;\n  const latest = releases[releases.length - 1];"
  twin:
    from: "releases[releases.length - 1]"
    to: "releases.reduce((a, b) => (b.publishedAt > a.publishedAt ? b : a))"
