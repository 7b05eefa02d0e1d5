//go:build tools && linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// scaleCase is one command, and the input that grows.
type scaleCase struct {
	name, command string
	input         func(l *lab, count int) error
	before        []string // commands that bring the input into the state that it needs
}

// syncedProjects makes a project with one server for every ten of count.
func syncedProjects(l *lab, count int) error {
	for number := range count / 10 {
		if err := l.syncProject(number, 1, []string{"git", "version"}, false); err != nil {
			return err
		}
	}
	return nil
}

func liveServers(l *lab, count int) error { return writeServers(l.settings, count, "git", "version") }

func serversIn(file string) func(*lab, int) error {
	return func(l *lab, count int) error {
		return writeServers(filepath.Join(l.home, file), count, "git", "version")
	}
}

// repairableServers hold a token in the clear, which doctor offers to move.
func repairableServers(l *lab, count int) error {
	return writeServers(l.settings, count, "git", "--token=ghp_"+strings.Repeat("a1B2", 9))
}

func skillsOf(size int) func(*lab, int) error {
	return func(l *lab, count int) error {
		return writeSkills(filepath.Join(l.project, ".cline/skills"), count, size)
	}
}

func serversAndSkills(l *lab, count int) error {
	return errors.Join(liveServers(l, count), skillsOf(4000)(l, count))
}

// sharedSkills are a folder to install from.
func sharedSkills(l *lab, count int) error {
	return writeSkills(filepath.Join(l.home, "shared"), count, 4000)
}

func scaleCases() []scaleCase {
	const (
		wrapAll = "mcp wrap --all --no-verify"
		sync    = "mcp sync --yes --no-verify"
		addAll  = "skill add ../shared --all --yes"
	)
	teamServers := serversIn("project/.cline/mcp.json")
	skills := skillsOf(4000)
	return []scaleCase{
		{"mcp add", "mcp add new --no-verify -- git", liveServers, nil},
		{"mcp list", "mcp list", liveServers, nil},
		{"mcp show", "mcp show server-1", liveServers, nil},
		{"mcp set", "mcp set server-1 --timeout 5 --no-verify", liveServers, nil},
		{"mcp disable", "mcp disable server-1", liveServers, nil},
		{"mcp approve", "mcp approve server-1 tool --no-verify", liveServers, nil},
		{"mcp rename", "mcp rename server-1 new", liveServers, nil},
		{"mcp remove", "mcp remove server-1", liveServers, nil},
		{"mcp wrap --all", wrapAll, liveServers, nil},
		{"mcp unwrap --all", "mcp unwrap --all", liveServers, []string{wrapAll}},
		{"mcp export", "mcp export cursor", liveServers, nil},
		{"mcp import", "mcp import ../more.json --yes --no-verify", serversIn("more.json"), nil},
		{"mcp sync", sync, teamServers, nil},
		{"mcp sync --check", "mcp sync --check", teamServers, []string{sync}},
		{"mcp sync --remove", "mcp sync --remove", teamServers, []string{sync}},
		{"mcp outdated", "mcp outdated", liveServers, nil},
		{"mcp pin --all", "mcp pin --all", liveServers, nil},
		{"mcp list, a tenth as many projects", "mcp list", syncedProjects, nil},
		{"mcp disable, a tenth as many projects", "mcp disable server-0-0", syncedProjects, nil},
		{"doctor, a tenth as many projects", "doctor", syncedProjects, nil},
		{"undo", "undo", liveServers, []string{wrapAll}},
		{"undo, after a later edit", "undo 1", liveServers, []string{wrapAll, "mcp add new --no-verify -- git"}},
		{"doctor", "doctor", serversAndSkills, nil},
		{"doctor --fix", "doctor --fix --yes", repairableServers, nil},
		{"secret list", "secret list", repairableServers, []string{"doctor --fix --yes"}},
		{"init", "init --yes", skills, nil},
		{"lint", "lint", skills, nil},
		{"lint --write-baseline", "lint --write-baseline", skillsOf(9000), nil},
		{"skill list", "skill list", skills, nil},
		{"skill show", "skill show skill-1 --as-model", skills, nil},
		{"skill index", "skill index", skills, nil},
		{"skill disable", "skill disable skill-1", skills, []string{"skill index"}},
		{"skill rename", "skill rename skill-1 new", skills, []string{"skill index"}},
		{"skill remove", "skill remove skill-1 --yes", skills, []string{"skill index"}},
		{"skill split --all", "skill split --all", skillsOf(9000), nil},
		{"skill add --all", addAll, sharedSkills, nil},
		{"skill sync --check", "skill sync --check", sharedSkills, []string{addAll}},
	}
}

// benchScale runs each command that reads or writes many servers or skills on 200 of them, and on
// 2,000.
func benchScale(l *lab) error {
	fmt.Print("\n| | 200 | 2,000 | Growth |\n|---|--:|--:|--:|\n")
	for _, c := range scaleCases() {
		few, err := c.measure(l, 200)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		many, err := c.measure(l, 2000)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		const row = "| `%s` | %s | %s | %.1f× |\n"
		fmt.Printf(row, c.name, short(few.median()), short(many.median()), many.ratio(few))
	}
	return nil
}

func (c scaleCase) measure(l *lab, count int) (*job, error) {
	env := append(slices.Clip(l.offline), "CLINECTL_SECRET_STORE=file")
	own, err := newLab(l.programs, filepath.Join(l.home, strconv.Itoa(count)), env)
	if err != nil {
		return nil, err
	}
	j := &job{args: l.words(c.command), prepare: func() error { return c.prepare(own, count) }}
	// A slow case runs only once, since noise matters little to it.
	const mostRuns = 3
	deadline := time.Now().Add(500 * time.Millisecond)
	for len(j.times) == 0 || len(j.times) < mostRuns && time.Now().Before(deadline) {
		took, err := own.time(j)
		if err != nil {
			return nil, err
		}
		j.times = append(j.times, took)
	}
	return j, nil
}

func (l *lab) words(command string) []string {
	return append([]string{l.clinectl}, strings.Fields(command)...)
}

// prepare gives a home folder the input of this command, and nothing else.
func (c scaleCase) prepare(l *lab, count int) error {
	err := os.RemoveAll(l.home)
	if err == nil {
		_, err = newLab(l.programs, l.home, l.offline)
	}
	if err == nil {
		err = c.input(l, count)
	}
	for i := 0; err == nil && i < len(c.before); i++ {
		_, err = l.output(l.words(c.before[i])...)
	}
	return err
}
