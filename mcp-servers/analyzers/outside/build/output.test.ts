import { expect, it } from "vitest";
import { readBuildOutput } from "./output.js";

it.each([
  "A.java:3: error: cannot find symbol\n  } catch (UnknownHostException e) {\n           ^\n  symbol: class UnknownHostException\n",
  "src/lib.rs:3:8: error[E0433]: failed to resolve: could not find `tax` in the crate root\n",
  "-- Could NOT find Doxygen\n-- Build files have been written to: /build\na.c:3:9: error: 'b' undeclared\n",
  "A.java:3: error: unreported exception UnknownHostException; must be caught\n",
  "A.java:3: error: incompatible types: OutOfMemoryError cannot be converted to int\n",
  '  File "./a.py", line 3\n    print("connection refused"\n         ^\nSyntaxError: \'(\' was never closed\n',
])("blames the machine for no word of the code: %j", (output) => {
  expect(readBuildOutput(output, () => true)).toMatchObject({ errors: [{ fromLine: 3 }], troubles: [] });
});

it.each([
  "java.net.UnknownHostException: packages.example",
  "java.lang.OutOfMemoryError: Java heap space",
  "  Could NOT find ZLIB (missing: ZLIB_LIBRARY)",
  "a.ts(1,1): error TS2867: Cannot find name 'Bun'. Do you need to install type definitions for Bun?",
  "a.ts(1,1): error TS2868: Cannot find name 'Bun'. Do you need to install type definitions for Bun?",
])("blames it for %s", (line) => expect(readBuildOutput(line, () => true).troubles).toEqual([line]));
