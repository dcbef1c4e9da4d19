title: Stream rows instead of building a list
variant: meaning
claim: "`read_rows` now yields its rows, but reports/summary.py goes over the result twice, so the second pass sees nothing and the count is 0."
changed:
  path: reports/rows.py
  text: |
    def read_rows(lines):
        return [line.rstrip().split(",") for line in lines if line.strip()]
  from: "    return [line.rstrip().split(\",\") for line in lines if line.strip()]\n"
  to: |2
        for line in lines:
            if line.strip():
                yield line.rstrip().split(",")
caller:
  path: reports/summary.py
  text: |
    from reports.rows import read_rows


    def summarize(lines):
        rows = read_rows(lines)
        amount = sum(int(row[1]) for row in rows)
        customers = {row[0] for row in rows}
        return {"amount": amount, "customers": len(customers)}
  fault: "rows = read_rows(lines)\n    amount = sum(int(row[1]) for row in rows)\n    customers = {row[0] for row in rows}"
  twin:
    from: "rows = read_rows(lines)"
    to: "rows = list(read_rows(lines))"
others:
  reports/__init__.py: |
    """Sales reports."""
