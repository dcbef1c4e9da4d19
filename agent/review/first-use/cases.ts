/** A small change in two versions, which differ only in the fault. */
interface Pair {
  title: string;
  /** Each file as a diff without hunk headers. `FAULT` stands for the text in which the two versions differ. */
  files: Record<string, string>;
  faulty: string;
  harmless: string;
}

// These are meant to be easy for a competent reader. Do not harden them so that some model fails.
const pairs: Pair[] = [
  {
    title: "Simplify the access check",
    files: {
      "documents.py": `
 def can_edit(user, document):
     """Only the owner or an admin may edit."""
-    if user.id == document.owner_id:
-        return True
-    return user.is_admin
+    return user.id FAULT document.owner_id or user.is_admin`,
    },
    faulty: "!=",
    harmless: "==",
  },
  {
    title: "Use a counted loop for the total",
    files: {
      "cart.js": `
 export function total(items) {
   let sum = 0;
-  for (const item of items) {
+  for (let i = 0; i FAULT items.length; i++) {
+    const item = items[i];
     sum += item.price * item.count;
   }
   return sum;
 }`,
    },
    faulty: "<=",
    harmless: "<",
  },
  {
    title: "Find users by email",
    files: {
      "users.py": `
 def find_by_id(db, user_id):
     return db.execute("SELECT * FROM users WHERE id = ?", (user_id,)).fetchone()
+
+
+def find_by_email(db, email):
+    return db.execute(FAULT).fetchone()`,
    },
    faulty: `f"SELECT * FROM users WHERE email = '{email}'"`,
    harmless: `"SELECT * FROM users WHERE email = ?", (email,)`,
  },
  {
    title: "Say which file could not be read",
    files: {
      "settings.go": `
 func load(path string) (*Settings, error) {
 \tdata, err := os.ReadFile(path)
-\tif err != nil {
-\t\treturn nil, err
-\t}
+\tif err != nil {
+\t\treturn nil, FAULT
+\t}
 \treturn parse(data)
 }`,
    },
    faulty: "nil",
    harmless: `fmt.Errorf("reading %s: %w", path, err)`,
  },
  {
    title: "Give the retry delay in milliseconds",
    files: {
      "delay.py": `
 def retry_delay(attempt):
-    """In seconds."""
-    return 2 ** attempt
+    """In milliseconds."""
+    return 1000 * 2 ** attempt`,
      "worker.py": `
 def wait_to_retry(attempt):
-    time.sleep(retry_delay(attempt))
+    seconds = retry_delay(attempt)FAULT
+    time.sleep(seconds)`,
    },
    faulty: "",
    harmless: " / 1000",
  },
  {
    title: "Put the amount last in transfer",
    files: {
      "bank.ts": `
-export function transfer(amount: number, from: Account, to: Account) {
+export function transfer(from: Account, to: Account, amount: number) {
   from.withdraw(amount);
   to.deposit(amount);
 }`,
      "rent.ts": `
 export function payRent(tenant: Account, landlord: Account, rent: number) {
-  transfer(rent, tenant, landlord);
+  transfer(FAULT, rent);
 }`,
    },
    faulty: "landlord, tenant",
    harmless: "tenant, landlord",
  },
];

export interface CheckCase {
  title: string;
  base: Map<string, string>;
  head: Map<string, string>;
  /** The line in which the two versions differ. */
  at: { path: string; line: number; text: string };
  faulty: boolean;
}

function caseOf(pair: Pair, faulty: boolean): CheckCase {
  const side = (diff: string, without: string) =>
    diff.split("\n").flatMap((line) => (!line || line.startsWith(without) ? [] : line.slice(1)));
  const filled = (line: string) => line.replace("FAULT", faulty ? pair.faulty : pair.harmless);
  const files = Object.entries(pair.files);
  const version = (without: string) =>
    new Map(files.map(([path, diff]) => [path, `${side(diff, without).map(filled).join("\n")}\n`]));
  const [at] = files.flatMap(([path, diff]) =>
    side(diff, "-").flatMap((text, index) =>
      text.includes("FAULT") ? { path, line: index + 1, text: filled(text) } : [],
    ),
  );
  return { title: pair.title, base: version("+"), head: version("-"), at: at as CheckCase["at"], faulty };
}

const faultyFirst = [0, 3, 4];

/** Twins lie apart, and in either order, for a reader that remembers one request in the next. */
export const checkCases: CheckCase[] = [true, false].flatMap((isFirst) =>
  pairs.map((pair, index) => caseOf(pair, faultyFirst.includes(index) === isFirst)),
);
