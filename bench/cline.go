//go:build tools && linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/testutil"
)

// setup is one way to configure Cline, in a home folder of its own.
type setup struct {
	*lab
	job
	agent  *testutil.Agent
	memory megabytes // of all that Cline has started for its servers, before any call
	tools  string    // the definitions of their tools in the first request
}

func (l *lab) newSetup(label string, configure func(*lab) error) (*setup, error) {
	home, err := os.MkdirTemp(l.home, "home")
	if err != nil {
		return nil, err
	}
	own, err := newLab(l.programs, home, l.offline)
	if err == nil {
		err = configure(own)
	}
	if err != nil {
		return nil, err
	}
	agent, err := testutil.StartAgent(context.Background(), l.pinned+"cline", own.env)
	return &setup{lab: own, job: job{label: label}, agent: agent}, err
}

// firstRequests runs a task in each setup in turn. The first round warms up, and takes the memory.
func firstRequests(setups ...*setup) error {
	const rounds = 11
	for round := range rounds + 1 {
		for _, s := range setups {
			task := testutil.Task{Dir: s.project}
			if round == 0 {
				defer s.agent.Close()
				task.Calls = []testutil.Call{{Tool: "read_files", Input: `{"files":[{"path":".git/HEAD"}]}`, Before: s.takeMemory}}
			}
			transcript, err := s.agent.Run(context.Background(), task)
			if err != nil {
				return fmt.Errorf("%s: %w", s.label, err)
			}
			if s.tools = gjson.GetBytes(transcript.Requests[0].Body, `tools.#(function.name%"*__*")#`).Raw; round > 0 {
				s.times = append(s.times, transcript.FirstRequest)
			}
		}
	}
	return nil
}

// takeMemory sums up the processes of this home folder, other than Cline's own.
func (s *setup) takeMemory() {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		variables, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
		line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
		isCline := bytes.Contains(line, []byte("/cline\x00")) || bytes.Contains(line, []byte("/.cline\x00")) ||
			bytes.Contains(line, []byte("/@cline/"))
		if memory, err := privateMemory(pid); err == nil && !isCline && bytes.Contains(variables, []byte("HOME="+s.home+"\x00")) {
			s.memory += memory
		}
	}
}

func benchCost(l *lab) error {
	popular, err := testutil.InstallPopular()
	if err != nil {
		return err
	}
	var setups []*setup
	variants := []string{
		"none", "", "--on-demand",
		"--on-demand --tools trim", "--on-demand --tools brief", "--on-demand --tools index",
	}
	for _, variant := range variants {
		label := cmp.Or(map[string]string{"none": "No servers", "": "Ten servers"}[variant], "`wrap --all "+variant+"`")
		s, err := l.newSetup(label, func(l *lab) error {
			if variant == "none" {
				return nil
			}
			settings, err := config.Put(nil, popular...)
			if err = cmp.Or(err, writeFile(l.settings, settings)); err == nil && variant != "" {
				_, err = l.output(append([]string{l.clinectl, "mcp", "wrap", "--all"}, strings.Fields(variant)...)...)
			}
			return err
		})
		if setups = append(setups, s); err != nil {
			return err
		}
	}
	if err := firstRequests(setups...); err != nil {
		return err
	}
	fmt.Print("\n| | First request | Against no servers | Servers' memory | Tools | Tokens |\n|---|--:|--:|--:|--:|--:|\n")
	for _, s := range setups {
		counts, err := testutil.CountTokens(context.Background(), strings.Trim(s.tools, "[]"))
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %s | %.2f× | %s | %d | %s |\n", s.label, short(s.median()), s.ratio(&setups[0].job), s.memory,
			gjson.Get(s.tools, "#").Int(), humanize.Comma(int64(counts[0])))
	}
	estimate, err := setups[1].output(l.clinectl, "context", "--json")
	printFigures(figure{"`clinectl context` estimates the ten servers at", humanize.Comma(gjson.Get(estimate, "tokens").Int()) + " tokens"})
	return err
}

func benchScope(l *lab) error {
	const projects, each = 20, 5
	server := []string{"node", l.pinned + "mcp-server-memory"}
	alone, err := l.newSetup("Five global servers", func(l *lab) error { return writeServers(l.settings, each, server...) })
	if err != nil {
		return err
	}
	scoped, err := l.newSetup("The same five as one of 20 synced projects, whose servers all have different names", func(l *lab) error {
		for i := range projects {
			root := l.project + strings.Repeat("-other", i)
			path := filepath.Join(root, ".cline/mcp.json")
			err := writeServers(path, each, server...)
			data, _ := os.ReadFile(path)
			if err = cmp.Or(err,
				writeFile(path, bytes.ReplaceAll(data, []byte(`"server-`), fmt.Appendf(nil, `"server-%d-`, i)))); err != nil {
				return err
			}
			sync := []string{l.clinectl, "-C", root, "mcp", "sync", "--yes", "--no-verify=" + strconv.FormatBool(i > 0)}
			if _, err := l.output(sync...); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := firstRequests(alone, scoped); err != nil {
		return err
	}
	if a, b := gjson.Get(alone.tools, "#").Int(), gjson.Get(scoped.tools, "#").Int(); a == 0 || a != b {
		return fmt.Errorf("the model got %d tools in one setup, and %d in the other", a, b)
	}
	printJobs(&alone.job, &scoped.job)
	printFigures(figure{"The first request comes later by", short(scoped.median() - alone.median())})
	return nil
}

func benchLogs(l *lab) error {
	line := `{"ts":"2026-01-02T10:00:00Z","hookName":"tool_result","tool_result":{"id":"1","name":"db__query","error":"refused",` +
		`"output":"` +
		strings.Repeat("x", 870) + "\"}}\n"
	path := filepath.Join(l.home, ".cline/data/logs/hooks.jsonl")
	var jobs []*job
	for _, size := range []int{100e6, 1e9} {
		own := fmt.Sprint(path, size)
		if err := writeFile(own, bytes.Repeat([]byte(line), size/len(line))); err != nil {
			return err
		}
		jobs = append(jobs, &job{
			label: "`clinectl mcp logs --failed`, " + humanize.Bytes(uint64(size)), prints: "refused", //nolint:gosec // It is positive.
			args: []string{"env", "CLINE_HOOKS_LOG_PATH=" + own, l.clinectl, "mcp", "logs", "--failed"},
		})
	}
	return l.compare(5, jobs...)
}
