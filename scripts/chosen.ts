/** The names on the command line, or all of them if it has none. */
export function chosenFrom(all: string[]): string[] {
  const given = process.argv.slice(2);
  const unknown = given.find((name) => !all.includes(name));
  if (unknown !== undefined) throw new Error(`There is no "${unknown}". Choose from: ${all.join(", ")}`);
  return given.length ? given : all;
}
