/** One line of what a benchmark prints. */
export interface Row {
  measure: string;
  value: string;
}
