package proxy

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/internal/testutil"
)

// line is a connection to an echo server in another process.
type line struct {
	b   *testing.B
	pid int
	out io.Writer
	in  *bufio.Reader
	id  int
}

// open starts the server, behind the built clinectl if proxied.
func open(b *testing.B, proxied bool) *line {
	program := []string{helper(b, "echo").Command}
	if proxied {
		program = append([]string{testutil.Clinectl(b), "mcp", "proxy", "--"}, program...)
	}
	c := exec.Command(program[0], program[1:]...)
	c.Env = append(testutil.HomeEnv(b.TempDir()), "PROXY_TEST_SERVER=echo")
	stdin, err := c.StdinPipe()
	must(b, err)
	stdout, err := c.StdoutPipe()
	must(b, err)
	must(b, c.Start())
	b.Cleanup(func() {
		_ = stdin.Close()
		_ = c.Wait()
	})
	return &line{b: b, pid: c.Process.Pid, out: stdin, in: bufio.NewReader(stdout)}
}

// round makes count calls at once, checks that each gets its own answer, and returns how long that took.
func (l *line) round(count int) time.Duration {
	began := time.Now()
	first := l.id
	for ; l.id < first+count; l.id++ {
		fmt.Fprintf(l.out, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"echo","arguments":{"n":%[1]d}}}`+"\n", l.id)
	}
	for id := first; id < l.id; id++ {
		reply, err := l.in.ReadString('\n')
		if err != nil || gjson.Get(reply, "id").Int() != int64(id) || gjson.Get(reply, "result.arguments.n").Int() != int64(id) {
			l.b.Fatalf("call %d got %q, %v", id, reply, err)
		}
	}
	return time.Since(began)
}

// megabytes returns a figure of the process's memory from Linux.
func (l *line) megabytes(field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", l.pid))
	if err != nil {
		l.b.Skip("resident memory is read from /proc")
	}
	_, rest, _ := strings.Cut(string(status), field+":")
	var kibibytes float64
	_, err = fmt.Sscan(rest, &kibibytes)
	must(l.b, err)
	return kibibytes * 1024 / 1e6
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2]) / float64(time.Microsecond)
}

// BenchmarkLatency takes turns between the two connections, so that both meet the same load.
func BenchmarkLatency(b *testing.B) {
	for _, count := range []int{1, 64} {
		b.Run(fmt.Sprint(count, "-at-once"), func(b *testing.B) {
			direct := open(b, false)
			proxied := open(b, true)
			var directTimes, proxiedTimes []time.Duration
			for b.Loop() {
				directTimes = append(directTimes, direct.round(count))
				proxiedTimes = append(proxiedTimes, proxied.round(count))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(directTimes), "direct-µs")
			b.ReportMetric(median(proxiedTimes), "proxied-µs")
			b.ReportMetric(median(proxiedTimes)-median(directTimes), "added-µs")
		})
	}
}

func BenchmarkMemory(b *testing.B) {
	for b.Loop() {
		proxied := open(b, true)
		for _, calls := range []int{10_000, 50_000, 100_000} {
			for proxied.id < calls {
				proxied.round(1)
			}
			b.ReportMetric(proxied.megabytes("Pss"), fmt.Sprintf("MB-PSS-after-%dk", calls/1000))
		}
		b.ReportMetric(proxied.megabytes("Pss_Anon"), "MB-own") // the rest is the program's file, which all proxies share
	}
	b.ReportMetric(0, "ns/op")
}
