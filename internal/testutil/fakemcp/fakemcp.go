// Package fakemcp is an MCP server for tests, with a flag for each way in which real ones go wrong.
// It writes its messages by hand, since an SDK would not let it break the protocol.
package fakemcp

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"time"
)

// server holds the flags. With none it is a healthy server with the tools echo, add and inspect.
type server struct {
	tools, readOnly, toolsJSON, greeting, refuse string
	pages                                        int
	slowStart, slowList                          time.Duration
	only2026, resourcesOnly                      bool

	noise, banner, stderr, needEnv, needFile, record, child, flood, envelope string
	exit                                                                     int
	quiet, hang, stubborn, framed, ping                                      bool

	needHeader, endpoint string
	status               int
	oauth, stream, idle  bool

	args []string
}

func parse(args []string) (*server, error) {
	s := &server{}
	f := flag.NewFlagSet("fakemcp", flag.ContinueOnError)
	f.StringVar(&s.tools, "tools", "echo,add,inspect",
		"the tools' names; fail, big, sleep and flaky do as they say, and others echo")
	f.StringVar(&s.readOnly, "read-only", "", "the tools to mark as read-only")
	f.StringVar(&s.toolsJSON, "tools-json", "", "the whole result of tools/list")
	f.StringVar(&s.greeting, "greeting", "", "the whole result of initialize")
	f.StringVar(&s.refuse, "refuse", "", "answer this method with an error")
	f.IntVar(&s.pages, "pages", 1,
		"pages of tools; the later ones hold page2 and so on, and -1 has no end")
	f.DurationVar(&s.slowStart, "slow-start", 0, "wait before answering initialize")
	f.DurationVar(&s.slowList, "slow-list", 0, "wait before answering tools/list")
	f.BoolVar(&s.only2026, "only-2026", false, "speak only MCP 2026-07-28")
	f.BoolVar(&s.resourcesOnly, "resources-only", false, "have no tools")
	f.BoolVar(&s.hang, "hang", false, "never answer")

	f.StringVar(&s.noise, "noise", "", "stdio: print this line on stdout first")
	f.StringVar(&s.banner, "banner", "", "stdio: print this on stdout first, with no line end")
	f.StringVar(&s.stderr, "stderr", "", "stdio: print this on stderr first, with $NAME expanded")
	f.IntVar(&s.exit, "exit", -1, "stdio: then exit with this status")
	f.StringVar(&s.needEnv, "need-env", "", "stdio: exit unless NAME is set, or NAME=value holds")
	f.StringVar(&s.needFile, "need-file", "", "stdio: exit unless this file exists")
	f.BoolVar(&s.quiet, "quiet", false, "stdio: do not say what is needed")
	f.StringVar(&s.record, "record", "",
		"stdio: add a line with the process id to this file at each start")
	f.StringVar(&s.child, "child", "",
		"stdio: start a stubborn child that holds the pipes, and record it in this file")
	f.StringVar(&s.flood, "flood", "", "stdio: print without end: lines or bytes on stdout, or stderr")
	f.StringVar(&s.envelope, "envelope", "", "stdio: the format of an answer, given its id and result")
	f.BoolVar(&s.stubborn, "stubborn", false, "stdio: ignore signals and the end of stdin")
	f.BoolVar(&s.framed, "framed", false, "stdio: use Content-Length framing")
	f.BoolVar(&s.ping, "ping", false, "stdio: ping the client before each answer")

	f.StringVar(&s.needHeader, "need-header", "", "http: answer 401 without this 'Name: value'")
	f.BoolVar(&s.oauth, "oauth", false, "http: offer an OAuth login unless -need-header is met")
	f.IntVar(&s.status, "status", 0, "http: answer everything with this status")
	f.BoolVar(&s.stream, "stream", false, "streamable: answer with event streams instead of JSON")
	f.BoolVar(&s.idle, "idle", false, "streamable: answer GET with a stream that stays silent")
	f.StringVar(&s.endpoint, "endpoint", "", "sse: the origin to name in the endpoint event")
	err := f.Parse(args)
	s.args = f.Args()
	return s, err
}

// Main runs the stdio server on the process's arguments and streams, and exits.
func Main() {
	s, err := parse(os.Args[1:])
	if err == nil {
		err = s.serveStdio()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(max(s.exit, 0))
}

func split(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}
