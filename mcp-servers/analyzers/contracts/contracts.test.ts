import { describe, expect, test } from "vitest";
import { type Edits, edited } from "../../symbols/testing/edited.js";
import { contractChecks } from "./index.js";

type Files = Record<string, string>;

async function hitsOf(files: Files, edits: Edits, ignore: string[] = []) {
  const { change, symbols } = await edited(files, edits);
  return (await contractChecks[0]!.run({ change, symbols, policy: { config: { ignore } } } as any)).hits;
}

/** The consumers that are named, with `?` for those of a lead. */
const found = async (files: Files, edits: Edits) =>
  (await hitsOf(files, edits)).flatMap(({ evidence = [], certainty }) =>
    evidence.map(({ path, fromLine }) => `${path}:${fromLine}${certainty === "lead" ? "?" : ""}`),
  );

const openapi = "openapi: 3.0.0\npaths:\n  /orders/{id}/receipt:\n    get: {}\n";
const client = "await fetch(`/api/orders/${id}/receipt?full=1`);\n";

describe("routes", () => {
  test.each([
    ["server.js", 'router.get("/orders/:id/receipt", show);'],
    ["orders.controller.ts", "@Get('orders/:id/receipt')"],
    ["api.go", 'mux.HandleFunc("GET /api/orders/{id}/receipt", show)'],
    ["api.go", 'g.GET("/orders/:id/receipt", show)'],
    ["api.py", '@router.get(\n    "/orders/{id}/receipt",\n)'],
    ["urls.py", 'urlpatterns = [path("orders/<int:id>/receipt/", show)]'],
    ["Api.java", '@RestController\n@RequestMapping("/orders")\nclass Api {\n@GetMapping("/{id}/receipt")\n}'],
    ["Api.cs", '[HttpGet("orders/{id}/receipt")]'],
    ["routes/api.php", "Route::get('/orders/{id}/receipt', 'show');"],
    ["config/routes.rb", 'get "orders/:id/receipt", to: "orders#show"'],
    ["api.rs", '#[get("/orders/<id>/receipt")]'],
  ])("%s: %s", async (path, text) => {
    const files = { [path]: `${text}\n`, "web/a.ts": client, "openapi.yml": openapi };
    const rename: Edits = { [path]: ["receipt", "invoice"] };
    expect(await found(files, rename)).toEqual(["openapi.yml:3", "web/a.ts:1"]);
    const mended: Edits = { ...rename, "web/a.ts": ["receipt", "invoice"], "openapi.yml": ["receipt", "invoice"] };
    expect(await found(files, mended)).toEqual([]);
  });

  const server = 'app.get("/orders/:id/receipt", show);\napp.get("/ready", ok);\n';

  test("one finding at the change names every consumer", async () => {
    const files = {
      "server.js": server,
      Dockerfile: "HEALTHCHECK CMD curl http://localhost:80/ready\n",
      "pod.yml": "httpGet:\n  path: /ready\n",
      "nginx.conf": "location /ready {\n}\n",
      "menu.js": 'link("/ready");\n',
    };
    const edits: Edits = { "server.js": ["/ready", "/healthz"] };
    expect(await hitsOf(files, edits)).toMatchObject([
      {
        path: "server.js",
        fromLine: 2,
        title: "The route `/ready` is now `/healthz`, but Dockerfile and 2 more still use the old one",
        why: expect.stringContaining("Dockerfile:1, nginx.conf:1, pod.yml:2. Perhaps also: menu.js:1."),
      },
    ]);
    expect(await hitsOf(files, edits, ["*"])).toEqual([]);
  });

  test("a file's place is its route", async () => {
    const text = "export const GET = () => show();\n";
    const old = "app/api/orders/[id]/receipt/route.ts";
    const files = { [old]: text, "a.ts": client };
    expect(await found(files, { [old]: null, "app/api/orders/[id]/invoice/route.ts": text })).toEqual(["a.ts:1"]);
    expect(await found(files, { [old]: null, "app/(shop)/api/orders/[key]/receipt/route.ts": text })).toEqual([]);
  });

  test("a mounted prefix takes its routes with it", async () => {
    const files = { "server.js": 'app.use("/orders", orders);\n', "a.ts": client };
    expect(await found(files, { "server.js": ["/orders", "/purchases"] })).toEqual(["a.ts:1"]);
  });

  test("another host, another method, a comment and a regrouped route are not left behind", async () => {
    const files = {
      "server.js": server,
      "a.ts":
        'fetch("https://pay.example.com/orders/1/receipt");\napi.post("/orders/1/receipt");\n/*\nfetch("/ready")\n*/\n',
    };
    expect(await found(files, { "server.js": 'app.get("/orders/:id/bill", show);\napp.get("/up", ok);\n' })).toEqual(
      [],
    );
    expect(await found({ "server.js": server, "a.ts": client }, { "server.js": ["receipt", "Receipt"] })).toEqual([]);
    const grouped = 'app.use("/orders", router);\nrouter.get("/:id/receipt", show);\n';
    expect(await found({ "server.js": server, "a.ts": client }, { "server.js": grouped })).toEqual([]);
  });

  test("words in a page are no path, and a path on the line below its call is one", async () => {
    const files = {
      "server.js": server,
      "a.tsx": "<li>Your post is ready</li>;\n",
      "b.ts": 'fetch(\n  "/ready",\n);\n',
    };
    expect(await found(files, { "server.js": ["/ready", "/up"] })).toEqual(["b.ts:2"]);
  });

  test("a removal is proven only when no new code could have taken over", async () => {
    const files = { "server.js": server, "a.ts": 'fetch("/ready");\n' };
    expect(await found(files, { "server.js": ['app.get("/ready", ok);\n', ""] })).toEqual(["a.ts:1"]);
    expect(await found(files, { "server.js": ['app.get("/ready", ok)', "app.use(probes())"] })).toEqual(["a.ts:1?"]);
  });

  test("a redirect, an unknown prefix and a test give leads at most", async () => {
    const rename: Edits = { "server.js": ["/ready", "/up"] };
    const files = { "server.js": server, "a.ts": 'fetch("/ready");\n' };
    expect(await found(files, { ...rename, "moved.yml": 'from: "/ready"\n' })).not.toContain("a.ts:1");
    expect(await found({ ...files, "a.ts": 'fetch("/billing/ready");\n' }, rename)).toEqual(["a.ts:1?"]);
    expect(await found({ "server.js": server, "a.test.ts": files["a.ts"] }, rename)).toEqual([]);
  });
});

describe("settings", () => {
  const deployed = {
    ".env.example": "MAIL_HOST=localhost\n",
    "chart/templates/pod.yaml": "env:\n  - name: MAIL_HOST\n",
    "compose.yml": "environment:\n  - MAIL_HOST=${MAIL_HOST}\n",
  };

  test.each([
    ["a.ts", "const host = process.env.MAIL_HOST;"],
    ["a.py", 'host = os.environ["MAIL_HOST"]'],
    ["a.py", "class Settings(BaseSettings):\n    MAIL_HOST: str"],
    ["a.go", 'var host = option("MAIL_HOST")'],
    ["application.yml", "host: ${MAIL_HOST:localhost}"],
  ])("a variable that %s reads: %s", async (path, text) => {
    expect(await found({ ...deployed, [path]: `${text}\n` }, { [path]: ["MAIL_HOST", "SMTP_HOST"] })).toEqual([
      ".env.example:1",
      "chart/templates/pod.yaml:2",
      "compose.yml:2",
    ]);
  });

  test("a fallback is silence, and a variable that a script or an image reads is a lead", async () => {
    const files = { "a.ts": "use(process.env.MAIL_HOST);\n", ".env": "MAIL_HOST=x\n" };
    expect(await found(files, { "a.ts": ["use(", "use(process.env.SMTP_HOST ?? "] })).toEqual([]);
    expect(await found({ ...files, "run.sh": "ping $MAIL_HOST\n" }, { "a.ts": ["MAIL", "SMTP"] })).toEqual([".env:1?"]);
    const image = { "a.ts": "use(process.env.POSTGRES_USER);\n", ".env": "POSTGRES_USER=x\n" };
    expect(await found(image, { "a.ts": ["POSTGRES", "DB"] })).toEqual([".env:1?"]);
  });

  test("a variable renamed where it is set is still read", async () => {
    const files = { "a.rb": 'ENV["MAIL_HOST"]\n', "compose.yml": "environment:\n  MAIL_HOST: mail\n" };
    expect(await found(files, { "compose.yml": ["MAIL_HOST", "SMTP_HOST"] })).toEqual(["a.rb:1"]);
  });

  test("a renamed parent key takes its children with it", async () => {
    const files = {
      "application.yml": "mail:\n  host: a\n  port: 1\n",
      "A.java": '@Value("${mail.port}") int port;\n',
      "chart/values.yaml": "image:\n  pull: {}\n  pullPolicy: Always\n",
      "chart/templates/pod.yaml": "policy: {{ .Values.image.pullPolicy }}\n",
    };
    expect(await found(files, { "application.yml": ["mail:", "smtp:"] })).toEqual(["A.java:1"]);
    expect(await found(files, { "chart/values.yaml": ["pullPolicy", "policy"] })).toEqual([
      "chart/templates/pod.yaml:1",
    ]);
    for (const same of ["mail: { host: a, port: 1 }\n", "mail.host: a\nmail.port: 1\n", "mail:\n  <<: *mail\n"])
      expect(await found(files, { "application.yml": same })).toEqual([]);
  });
});

describe("tables and columns", () => {
  const files = {
    "migrations/1.sql": "CREATE TABLE users (\n  id int,\n  nick text\n);\n",
    "a.go": "var q = `\n  SELECT\n    u.nick,\n    t.name\n  FROM users u JOIN teams t ON t.id = u.id\n`\n",
    "b.py": 'run("UPDATE users SET nick = %s")\nrun("SELECT nick FROM teams")\nnick = 1\n',
  };

  test.each([
    ["2.sql", "ALTER TABLE users RENAME COLUMN nick TO handle;"],
    ["2.sql", 'ALTER TABLE "public"."users"\n  DROP COLUMN IF EXISTS "nick";'],
    ["2.py", "op.drop_column('users', 'nick')"],
    ["2.py", "op.alter_column('users', 'nick', new_column_name='handle')"],
    ["2.rb", "rename_column :users, :nick, :handle"],
    ["2.php", "Schema::table('users', function ($table) {\n  $table->dropColumn('nick');\n});"],
    ["2.js", "knex.schema.alterTable('users', (table) => {\n  table.renameColumn('nick', 'handle');\n});"],
  ])("%s: %s", async (name, text) => {
    expect(await found(files, { [`migrations/${name}`]: `${text}\n` })).toEqual(["a.go:3", "b.py:1"]);
  });

  test("a table is traced to its queries", async () => {
    expect(await found(files, { "migrations/2.sql": "ALTER TABLE users RENAME TO people;\n" })).toEqual([
      "a.go:5",
      "b.py:1",
    ]);
  });

  test.each([
    ["2.down.sql", "ALTER TABLE users DROP COLUMN nick;"],
    ["2.py", "def upgrade():\n    pass\ndef downgrade():\n    op.drop_column('users', 'nick')"],
    ["2.sql", "ALTER TABLE users DROP COLUMN nick;\nALTER TABLE users ADD COLUMN nick text;"],
    ["2.sql", "DROP TABLE users;\nALTER TABLE new_users RENAME TO users;"],
    ["2.sql", "DROP TABLE IF EXISTS users; CREATE TABLE users (nick text);"],
    ["2.sql", "ALTER TABLE players DROP COLUMN nick;"],
    ["2.sql", "--rollback DROP TABLE users;"],
    ["2.sql", "SELECT 1; -- later: DROP TABLE users;"],
    ["2.sql", "SELECT 1; /* later:\nALTER TABLE users DROP COLUMN nick;\n*/"],
    ["2.sql", "SELECT 1;\n-- +goose Down\nDROP TABLE users;"],
    ["2.py", "#op.drop_table('users')\npass  # later: op.drop_column('users', 'nick')"],
    ["2.py", 'op.execute("""\n--DROP TABLE users;\n""")'],
    ["2.js", "/*\nknex.schema.dropTable('users');\n*/"],
  ])("%s takes nothing away: %s", async (name, text) => {
    expect(await found(files, { [`migrations/${name}`]: `${text}\n` })).toEqual([]);
  });

  test.each([
    ["migrations/2.sql", "SELECT '--', '/*'; DROP TABLE users; --users is unused\n/* users */", ""],
    ["db/V2__people.sql", "DROP TABLE users;", ""],
    ["sql/002_people.sql", "DROP TABLE users;", ""],
    ["scripts/teardown.sql", "DROP TABLE IF EXISTS users;", "?"],
  ])("a drop is proof only in a migration: %s", async (path, text, mark) => {
    expect(await found(files, { [path]: `${text}\n` })).toEqual([`a.go:5${mark}`, `b.py:1${mark}`]);
  });

  test("a name may hold any letter", async () => {
    const queries = { "a.py": 'run("SELECT 1 FROM caf")\nrun("SELECT 1 FROM café")\n' };
    expect(await found(queries, { "migrations/2.sql": "DROP TABLE café;\n" })).toEqual(["a.py:2"]);
    expect(await found(queries, { "migrations/2.sql": "DROP TABLE caf;\n" })).toEqual(["a.py:1"]);
  });

  test("a query in a comment uses nothing", async () => {
    const queries = { "q.sql": "--SELECT 1 FROM users;\n/*\nSELECT 1 FROM users;\n*/\nSELECT 1 FROM users; -- all\n" };
    expect(await found(queries, { "migrations/2.sql": "DROP TABLE users;\n" })).toEqual(["q.sql:5"]);
  });

  test("a column that may be the other table's is a lead", async () => {
    const joined = { "a.py": 'run("SELECT nick FROM users JOIN teams USING (id)")\n' };
    expect(await found(joined, { "migrations/2.sql": "ALTER TABLE users DROP nick;\n" })).toEqual(["a.py:1?"]);
  });
});

describe("wire names", () => {
  test("a tag is tied to its consumers by the type's name or its other fields", async () => {
    const files = {
      "user.go": 'type User struct {\n\tAvatar string `json:"avatar_url"`\n\tName string `json:"name"`\n}\n',
      "types.ts": "interface User {\n  avatar_url: string;\n  name: string;\n}\ninterface Team {\n  name: string;\n}\n",
      "github.js": "show(reply.avatar_url);\n",
    };
    expect(await found(files, { "user.go": ["avatar_url", "picture_url"] })).toEqual(["types.ts:2"]);
    expect(await found(files, { "user.go": ['"name"', '"title"'] })).toEqual(["types.ts:3"]);
    expect(await found({ ...files, "types.ts": "" }, { "user.go": ["avatar_url", "picture"] })).toEqual([
      "github.js:1?",
    ]);
    expect(await found(files, { "user.go": "package a\n", "model/a.go": `package b\n${files["user.go"]}` })).toEqual(
      [],
    );
  });

  test("a protobuf field is used in each language's style, and a hand-written field is another", async () => {
    const files = {
      "memo.proto": "message Memo {\n  int64 display_time = 1;\n}\n",
      "view.ts": "const at = (memo: Memo) => memo.displayTime;\n",
      "store.go": "type Memo struct {\n\tDisplayTime int64\n}\nvar at = memo.DisplayTime\n",
    };
    expect(await found(files, { "memo.proto": ["display_time", "shown_at"] })).toEqual(["view.ts:1"]);
  });

  test("a GraphQL field is still selected", async () => {
    const files = {
      "schema.graphql": "type User {\n  fullName: String\n}\n",
      "a.ts": "const q = gql`\n  query {\n    me {\n      fullName\n    }\n  }\n`;\n",
    };
    expect(await found(files, { "schema.graphql": ["fullName", "legalName"] })).toEqual(["a.ts:4"]);
  });

  test("an event is renamed on one side", async () => {
    const files = { "a.js": 'socket.emit("order:paid", 1);\n', "b.js": 'socket.on("order:paid", show);\n' };
    expect(await found(files, { "a.js": ["paid", "settled"] })).toEqual(["b.js:1"]);
    expect(await found(files, { "b.js": ["paid", "settled"] })).toEqual(["a.js:1"]);
    expect(await found({ ...files, "c.js": 'send("order:paid");\n' }, { "a.js": ["paid", "settled"] })).toEqual([
      "b.js:1?",
    ]);
    expect(await found(files, { "b.js": "\n" })).toEqual([]);
  });

  test("a translation key counts in English, whatever its plural forms", async () => {
    const catalogue = '{\n  "cart": {\n    "items": "Items",\n    "title": "Cart"\n  }\n}\n';
    const files = { "locales/en.json": catalogue, "locales/de.json": catalogue, "A.vue": '{{ $t("cart.items") }}\n' };
    expect(await found(files, { "locales/en.json": ['    "items": "Items",\n', ""] })).toEqual(["A.vue:1"]);
    const other = { "langs/en.json": catalogue, "A.vue": files["A.vue"] };
    expect(await found(other, { "langs/en.json": ["items", "things"] })).toEqual(["A.vue:1"]);
    expect(await found(files, { "locales/de.json": ['"items"', '"things"'] })).toEqual([]);
    expect(await found(files, { "locales/en.json": ['"items"', '"items_other"'] })).toEqual([]);
    expect(await found(files, { "locales/en.json": JSON.stringify(JSON.parse(catalogue)) })).toEqual([]);
  });
});

describe("a rename that stops short", () => {
  const use = 'cookies.read("session-token");\n';
  const files = { "a.js": use, "b.js": use, "c.js": use };
  const edits: Edits = { "a.js": ["token", "ticket"], "b.js": ["token", "ticket"] };

  test("names the file that was left out", async () => {
    expect(await found(files, edits)).toEqual(["c.js:1"]);
    expect(await found({ ...files, "d.js": use }, edits)).toEqual(["c.js:1?", "d.js:1?"]);
  });

  test("a switch to a name that was there before is no rename", async () => {
    expect(await found({ ...files, "d.js": 'cookies.read("session-ticket");\n' }, edits)).toEqual([]);
  });
});

test("a change that touches no contract reads and searches nothing", async () => {
  const { change, symbols } = await edited({ "a.ts": "const total = 1;\n" }, { "a.ts": ["1", "2"] });
  const closed = { ...change, base: {}, head: {} };
  expect(await contractChecks[0]!.run({ change: closed, symbols, policy: { config: { ignore: [] } } } as any)).toEqual({
    hits: [],
  });
});

test("the list of uses puts a broken contract before a changed body", async () => {
  const { call } = await edited(
    {
      "server.js": 'export function readTotal() {\n  return 1;\n}\napp.get("/ready", ok);\n',
      "a.js": 'import { readTotal } from "./server.js";\nshow(readTotal());\nfetch("/billing/ready");\n',
    },
    { "server.js": 'export function readTotal() {\n  return 2;\n}\napp.get("/up", ok);\n' },
  );
  const { data } = await call("find_changed_uses");
  expect(data.changed.map(({ name, change }: any) => `${name}: ${change}`)).toEqual([
    "/ready: route renamed to /up",
    "readTotal: body changed",
  ]);
});

test("many names that go from one file make one finding", async () => {
  const each = (line: (index: number) => string) => Array.from({ length: 30 }, (_, index) => line(index)).join("\n");
  const catalogue = (word: string) => each((index) => `page.${word}${index}: Text`);
  const files = { "i18n/en.yml": catalogue("title"), "a.js": each((index) => `t("page.title${index}");`) };
  const [hit, other] = await hitsOf(files, { "i18n/en.yml": catalogue("head") });
  expect(hit!.title).toMatch(/`page.title0` is now `page.head0`.* 29 more names$/);
  expect([hit!.evidence!.length, other]).toEqual([30, undefined]);
});

test("a BOM, CRLF and a long run of blank lines change nothing", async () => {
  const saved = (text: string) => `\uFEFF${text}${"\n".repeat(200_000)}`.replaceAll("\n", "\r\n");
  const files = { "a.rb": saved('ENV["MAIL_HOST"]'), ".env": saved("MAIL_HOST=x") };
  expect(await found(files, { "a.rb": ["MAIL", "SMTP"] })).toEqual([".env:1"]);
});
