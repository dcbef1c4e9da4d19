title: Shorten the status lines of jobs
variant: meaning
claim: "Failed jobs are now written as `FAIL`, but monitor/scan.go still looks for the prefix `FAILED `, so no failure is ever counted."
changed:
  path: jobs/status.go
  text: |
    package jobs

    import "fmt"

    // StatusLine is what a finished job appends to the journal.
    func StatusLine(name string, err error) string {
    	if err != nil {
    		return fmt.Sprintf("FAILED %s: %v", name, err)
    	}
    	return "OK " + name
    }
  from: '"FAILED %s: %v"'
  to: '"FAIL %s: %v"'
caller:
  path: monitor/scan.go
  text: |
    package monitor

    import "strings"

    // Failures counts the jobs in the journal that did not succeed.
    func Failures(journal []string) int {
    	count := 0
    	for _, line := range journal {
    		if strings.HasPrefix(line, "FAILED ") {
    			count++
    		}
    	}
    	return count
    }
  fault: 'strings.HasPrefix(line, "FAILED ")'
  twin:
    from: 'strings.HasPrefix(line, "FAILED ")'
    to: '!strings.HasPrefix(line, "OK ")'
others:
  go.mod: |
    module example.com/batch

    go 1.21
