import { expect, it } from "vitest";
import { said } from "../testing/hits.js";

const inNew = (path: string, text: string) => said("lost-cause", {}, { [path]: text });
const java = (type: string, more: string) =>
  `class A { void f() { try { go(); }\ncatch (${type} e) { throw new Failure("no"${more}); } } }`;

it("finds a catch-all that throws another error without the cause", async () => {
  expect(await inNew("A.java", java("Exception", " + e.getMessage()"))).toEqual([
    "2: `e` is replaced by an exception that does not carry it",
  ]);
  const php = "<?php try { go(); } catch (\\Throwable $e) { throw new Failure($e->getMessage()); }";
  expect(await inNew("a.php", php)).toHaveLength(1);
  expect(await inNew("a.cs", java("Exception", " + e.Message"))).toHaveLength(1);
  expect(await inNew("A.java", java("Exception", ", e"))).toEqual([]);
  expect(await inNew("A.java", java("NumberFormatException", ""))).toEqual([]);
  const fallback = "try { a(); } catch (Exception e) { try { b(); } catch (Exception x) { throw new Failure(x); } }";
  expect(await inNew("A.java", `class A { void f() { ${fallback} } }`)).toEqual([]);
});
