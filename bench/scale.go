//go:build tools && linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// benchScale runs each command that reads or writes many servers or skills on 200 of them, and on 2,000.
func benchScale(l *lab) error {
	commands := []string{
		"mcp add new --no-verify -- git", "mcp list", "mcp show server-1", "mcp set server-1 --timeout 5 --no-verify",
		"mcp disable server-1",
		"mcp rename server-1 new", "mcp remove server-1", "mcp wrap --all --no-verify", "mcp export cursor",
		"mcp import ../more.json --yes --no-verify",
		"mcp sync --yes --no-verify", "mcp pin --all", "doctor", "lint", "skill list", "skill index", "skill disable skill-1",
		"skill split --all",
	}
	fmt.Print("\n| | 200 | 2,000 | Growth |\n|---|--:|--:|--:|\n")
	for _, command := range commands {
		var jobs []*job
		for _, count := range []int{200, 2000} {
			own, err := newLab(l.programs, filepath.Join(l.home, strconv.Itoa(count)), l.offline)
			j := &job{args: append([]string{l.clinectl}, strings.Fields(command)...), prepare: func() error {
				return own.fill(command, count)
			}}
			for i := 0; err == nil && i < 3; i++ {
				var took time.Duration
				took, err = own.time(j)
				j.times = append(j.times, took)
			}
			if jobs = append(jobs, j); err != nil {
				return fmt.Errorf("%s: %w", command, err)
			}
		}
		name, _, _ := strings.Cut(strings.NewReplacer(" new", "", " server-1", "", " skill-1", "", " ../more.json", "").Replace(command),
			" -")
		fmt.Printf("| `%s` | %s | %s | %.1f× |\n", name, short(jobs[0].median()), short(jobs[1].median()), jobs[1].ratio(jobs[0]))
	}
	return nil
}

// fill gives a home folder the input of one command, and nothing else.
func (l *lab) fill(command string, count int) error {
	servers, size := l.settings, 4000
	switch word := strings.Fields(command + " -")[1]; word {
	case "import":
		servers = filepath.Join(l.home, "more.json")
	case "sync":
		servers = filepath.Join(l.project, ".cline/mcp.json")
	case "split":
		size = 9000
	}
	var errs []error
	for _, dir := range []string{".cline", ".config", "project/.cline"} {
		errs = append(errs, os.RemoveAll(filepath.Join(l.home, dir)))
	}
	if !strings.HasPrefix(command, "mcp") {
		errs = append(errs, writeSkills(filepath.Join(l.project, ".cline/skills"), count, size))
	}
	return errors.Join(append(errs, writeServers(servers, count, "git", "version"))...)
}
