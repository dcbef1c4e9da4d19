import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { builtCommand } from "../../testing/cli.js";
import { installed } from "../../testing/installed.js";
import { repoWithBranch, scratchFolder } from "../../testing/repo.js";

const page = readFileSync(new URL("../../docs/editor.md", import.meta.url), "utf8");

const session = `
local function until_(what, holds) assert(vim.wait(30000, holds, 20), "no " .. what) end
local function marks(name)
  return vim.tbl_filter(function(each) return vim.endswith(vim.api.nvim_buf_get_name(each.bufnr), name) end, vim.diagnostic.get())
end
local function act(line, title)
  vim.api.nvim_win_set_cursor(0, { line, 0 })
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return vim.startswith(action.title, title) end })
end

vim.cmd("edit lib.py")
until_("server", function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
vim.api.nvim_buf_set_lines(0, 0, -1, true, { "def area(w, h):", "    return w * h" })
vim.cmd("write")
until_("mark in the unopened caller", function() return #marks("use.py") == 1 end)
local mark = marks("use.py")[1]
io.write(mark.lnum + 1, " ", mark.code, " ", mark.user_data.lsp.relatedInformation[1].message, "\\n")

vim.cmd("edit use.py")
act(3, "Dismiss, it is intended")
until_("dismissal", function() return #marks("use.py") == 0 end)

vim.api.nvim_buf_set_lines(0, 0, 0, true, { "import api", "", "print(api.get('é😀'))" })
vim.cmd("write")
until_("mark of the rule", function() return #vim.tbl_filter(function(each) return each.code == "old-get" end, marks("use.py")) == 1 end)
vim.api.nvim_buf_set_lines(0, 0, 0, true, { "# Not saved" })
act(4, "Fix")
until_("fix", function() return vim.fn.getline(4):find("fetch") ~= nil end)
vim.cmd("write")
`;

test.runIf(installed("nvim"))("Neovim, set up as the manual says, marks, dismisses and fixes", async () => {
  const { dir } = repoWithBranch(
    {
      "lib.py": "def area(w):\n    return w\n",
      "use.py": "from lib import area\r\n\r\nprint(area(1))\r\n",
      ".proofmark/rules/team.yml": "id: old-get\nlanguage: python\nrule: {pattern: api.get($A)}\nfix: api.fetch($A)\n",
    },
    {},
  );
  const home = scratchFolder();
  writeFileSync(join(home, "proofmark"), `#!/bin/sh\nexec "${process.execPath}" "${builtCommand}" "$@"\n`, {
    mode: 0o755,
  });
  writeFileSync(join(home, "init.lua"), /```lua\n(.*?)```/s.exec(page)![1]!);
  writeFileSync(join(home, "session.lua"), session);
  const env = { PATH: `${home}${delimiter}${process.env.PATH}`, HOME: home, PROOFMARK_HOME: join(home, "state") };
  const args = ["--headless", "-i", "NONE", "-n", "-u", join(home, "init.lua"), "-l", join(home, "session.lua")];
  const { stdout } = await execa("nvim", args, { cwd: dir, env, stdin: "ignore" });

  expect(stdout).toMatch(/^3 cross-file\/broken-call def area\(w, h\):/);
  expect(readFileSync(join(dir, "use.py"), "utf8")).toContain(
    "# Not saved\r\nimport api\r\n\r\nprint(api.fetch('é😀'))\r\nfrom",
  );
});
