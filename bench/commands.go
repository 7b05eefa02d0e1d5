//go:build tools && linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const memoryServer = "@modelcontextprotocol/server-memory"

// adding is a job that adds the memory server to a file of count others.
func (l *lab) adding(label string, count int, args ...string) *job {
	return &job{
		label: label, args: args,
		prepare: func() error { return writeServers(l.settings, count, "node", "server.js") },
		check: func() error {
			data, err := os.ReadFile(l.settings)
			if err == nil && !bytes.Contains(data, []byte(memoryServer)) {
				return errors.New("it did not add the server")
			}
			return err
		},
	}
}

func (l *lab) addArgs() []string {
	return []string{l.clinectl, "mcp", "add", "memory", "--no-verify", "--", "npx", "-y", memoryServer}
}

func benchAdd(l *lab) error {
	const others = 5
	ours := l.adding("`clinectl mcp add --no-verify`", others, l.addArgs()...)
	cline := l.adding("`cline mcp install --yes`", others,
		l.pinned+"cline", "mcp", "install", "memory", "--yes", "--", "npx", "-y", memoryServer)
	addMCP := l.adding("`add-mcp --yes`", others,
		l.peers+"add-mcp", memoryServer, "--name", "memory", "--agent", "cline-cli", "--global", "--yes")
	if err := l.compare(200, l.version(), ours, cline, addMCP); err != nil {
		return err
	}
	printFigures(
		times("Faster than `cline`", cline.ratio(ours)),
		times("Faster than `add-mcp`", addMCP.ratio(ours)))
	return nil
}

func benchVerify(l *lab) error {
	server := []string{"node", l.pinned + "mcp-server-memory"}
	slowFile := filepath.Join(l.home, "slow.json")
	if err := writeServers(l.settings, 1, server...); err != nil {
		return err
	}
	if err := writeServers(slowFile, 20, l.self, "-serve=1s"); err != nil {
		return err
	}
	bare := &job{label: "Bare handshake: start the memory server, list its tools, stop it", run: func() error {
		return handshake(l.command(server...))
	}}
	ours := &job{
		label:  "`clinectl mcp verify`",
		args:   l.words("mcp verify server-0"),
		prints: "9 tools",
	}
	inspector := &job{
		label: "`mcp-inspector --cli --method tools/list`", prints: "read_graph",
		args: []string{l.peers + "mcp-inspector", "--cli", server[0], server[1], "--method", "tools/list"},
	}
	slow := &job{label: "`clinectl mcp verify`, 20 servers that each wait a second",
		args: []string{l.clinectl, "mcp", "verify", "--file", slowFile}, prints: "server-19"}
	if err := l.compare(40, bare, ours, inspector, slow); err != nil {
		return err
	}
	printFigures(
		times("Against the bare handshake", ours.ratio(bare)),
		times("Faster than the Inspector", inspector.ratio(ours)))
	return nil
}

func benchLint(l *lab) error {
	// At this size Cline cuts a skill short, so each has a warning to print.
	const size = 10_000
	lints := map[int]*job{}
	floors := map[int]*job{}
	for _, count := range []int{1, 3000, 30_000} {
		dir := fmt.Sprintf("skills-%d", count)
		if err := writeSkills(filepath.Join(l.project, dir), count, size); err != nil {
			return err
		}
		lints[count] = &job{
			label:  fmt.Sprintf("`clinectl lint`, %d × 10 KB", count),
			args:   l.words("lint " + dir),
			prints: fmt.Sprintf("skill-%d", count-1),
		}
		floors[count] = &job{label: fmt.Sprintf("`find` and `cat`, %d × 10 KB", count),
			args: []string{"find", dir, "-name", "SKILL.md", "-exec", "cat", "{}", "+"}}
	}
	version := l.version()
	ref := &job{
		label: "`skills-ref validate`, 1 × 10 KB",
		args:  []string{l.peers + "skills-ref", "validate", "skills-1/skill-0"},
	}
	if err := l.compare(100, version, lints[1], ref); err != nil {
		return err
	}
	if err := l.compare(15, floors[3000], lints[3000], floors[30_000], lints[30_000]); err != nil {
		return err
	}
	printFigures(
		times("One skill against `--version`", lints[1].ratio(version)),
		times("One skill, faster than `skills-ref`", ref.ratio(lints[1])),
		times("3,000 skills against `find` and `cat`", lints[3000].ratio(floors[3000])),
		times("Ten times the skills", lints[30_000].ratio(lints[3000])))
	return benchLintRules(l)
}

func benchLintRules(l *lab) error {
	const count = 3000
	const step = "## A step\n\nRead the diff through, check each `changed` file, and note what might go wrong.\n\n"
	dir := filepath.Join(l.project, ".clinerules")
	text := "---\ndescription: How we review\ntags: [review]\n---\n" + strings.Repeat(step, 10_000/len(step))
	err := os.MkdirAll(dir, 0o755)
	for i := 0; err == nil && i < count; i++ {
		err = os.WriteFile(filepath.Join(dir, fmt.Sprintf("rule-%d.md", i)), []byte(text), 0o644)
	}
	if err != nil {
		return err
	}
	floor := &job{
		label: "`find` and `cat`, 3000 rules × 10 KB",
		args:  []string{"find", ".clinerules", "-name", "*.md", "-exec", "cat", "{}", "+"},
	}
	ours := &job{
		label:  "`clinectl lint`, 3000 rules × 10 KB",
		args:   l.words("lint .clinerules"),
		prints: "3000 files checked",
	}
	if err := l.compare(15, floor, ours); err != nil {
		return err
	}
	printFigures(times("3,000 rules against `find` and `cat`", ours.ratio(floor)))
	return nil
}

func benchDoctor(l *lab) error {
	if err := errors.Join(writeServers(l.settings, 50, "git", "version"),
		writeSkills(filepath.Join(l.project, ".cline/skills"), 100, 4000)); err != nil {
		return err
	}
	return l.againstVersion(&job{
		label:  "`clinectl doctor`, 50 servers and 100 skills of 4 KB",
		args:   l.words("doctor"),
		prints: "100 skills; cli loads 100",
	})
}

func benchSync(l *lab) error {
	teamFile := filepath.Join(l.project, ".cline/mcp.json")
	if err := writeServers(teamFile, 20, "node", "${workspaceFolder}/server.js"); err != nil {
		return err
	}
	if _, err := l.output(l.clinectl, "mcp", "sync", "--yes", "--no-verify"); err != nil {
		return err
	}
	const label = "`clinectl mcp sync`, 20 servers and nothing to do"
	return l.againstVersion(&job{label: label, args: l.words("mcp sync")})
}

func (l *lab) againstVersion(ours *job) error {
	version := l.version()
	if err := l.compare(200, version, ours); err != nil {
		return err
	}
	printFigures(times("Against `--version`", ours.ratio(version)))
	return nil
}
