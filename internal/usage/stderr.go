package usage

import (
	"maps"
	"slices"
	"time"

	"clinectl/internal/cline/tasks"
	"clinectl/internal/mcp/remembered"
	"clinectl/internal/servers/live"
	"clinectl/platform"
)

// Stderr is what a wrapped server last wrote there.
type Stderr struct {
	Server string            `json:"server"`
	Lines  []remembered.Line `json:"lines"`
}

// stderrFiles says whose each kept line of stderr is. A proxy does not know its entry's name, so
// servers with one command write to one file, and only the times of their calls tell them apart.
type stderrFiles struct {
	of      map[string][]remembered.Server // by the server's name
	writers map[remembered.Server][]string
	calls   map[remembered.Server][]span // only for the files that several servers write to
}

// span is the time that one call took.
type span struct {
	server     string
	start, end time.Time
}

func newStderrFiles(env platform.Env, entries map[string][]live.Entry) stderrFiles {
	s := stderrFiles{
		of:      map[string][]remembered.Server{},
		writers: map[remembered.Server][]string{},
		calls:   map[remembered.Server][]span{},
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		for _, entry := range entries[name] {
			file := remembered.Of(env.StateDir(), entry.Server)
			if !slices.Contains(s.of[name], file) {
				s.of[name] = append(s.of[name], file)
				s.writers[file] = append(s.writers[file], name)
			}
		}
	}
	return s
}

func (s stderrFiles) noteCall(server string, call tasks.Call) {
	const mostKept = 2000
	for _, file := range s.of[server] {
		writer := slices.Index(s.writers[file], server)
		if len(s.writers[file]) == 1 {
			continue
		}
		spans := s.calls[file]
		spans = append(spans, span{s.writers[file][writer], call.Time.Add(-call.Duration), call.Time})
		if len(spans) > 2*mostKept {
			slices.SortFunc(spans, func(a, b span) int { return b.end.Compare(a.end) })
			spans = spans[:mostKept]
		}
		s.calls[file] = spans
	}
}

// owner returns the server whose call was under way when a line was written. A line from outside
// any call, such as a banner, could be that of any, and is shown once: under the first that is wanted.
func (s stderrFiles) owner(file remembered.Server, at time.Time, wanted map[string]bool) string {
	const slack = 250 * time.Millisecond // the proxy and Cline note a time at different moments
	owner := ""
	nearest := slack
	for _, call := range s.calls[file] {
		if distance := max(call.start.Sub(at), at.Sub(call.end), 0); distance < nearest {
			owner = call.server
			nearest = distance
		}
	}
	if owner != "" {
		return owner
	}
	first := slices.IndexFunc(s.writers[file], func(name string) bool { return wanted[name] })
	return s.writers[file][first]
}

// recent returns the last lines of each wanted server that has any.
func (s stderrFiles) recent(wanted map[string]bool, since time.Time, mask func(string) string) []Stderr {
	const shown = 20
	all := []Stderr{}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		var lines []remembered.Line
		for _, file := range s.of[name] {
			for _, line := range file.Stderr() {
				if !line.Time.Before(since) && s.owner(file, line.Time, wanted) == name {
					lines = append(lines, line)
				}
			}
		}
		slices.SortStableFunc(lines, func(a, b remembered.Line) int { return a.Time.Compare(b.Time) })
		lines = lines[max(len(lines)-shown, 0):]
		for i := range lines {
			lines[i].Text = mask(lines[i].Text)
		}
		if len(lines) > 0 {
			all = append(all, Stderr{Server: name, Lines: lines})
		}
	}
	return all
}
