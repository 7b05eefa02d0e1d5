//go:build tools && linux

package main

import (
	"bytes"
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
	slow   bool      // it takes part in fewer rounds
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

// firstRequests runs a task in each setup in turn, after one to warm up and take the memory.
func firstRequests(rounds int, setups ...*setup) error {
	for _, s := range setups {
		defer s.agent.Close()
		if err := s.warmUpCline(); err != nil {
			return fmt.Errorf("%s: %w", s.label, err)
		}
	}
	for round := range rounds {
		for _, s := range setups {
			const slowStride = 3
			if s.slow && round%slowStride != 0 {
				continue
			}
			transcript, err := s.agent.Run(context.Background(), testutil.Task{Dir: s.project})
			if err != nil {
				return fmt.Errorf("%s: %w", s.label, err)
			}
			s.times = append(s.times, transcript.FirstRequest)
		}
	}
	return nil
}

func (s *setup) warmUpCline() error {
	play := func(model *testutil.Model) {
		s.tools = gjson.GetBytes(model.Request().Body, `tools.#(function.name%"*__*")#`).Raw
		s.memory = s.footprint().memory
	}
	_, err := s.agent.Run(context.Background(), testutil.Task{Dir: s.project, Play: play})
	return err
}

// footprint is what the servers of a setup take of the machine, with their proxies.
type footprint struct {
	processes int
	memory    megabytes
}

// footprint sums up the processes of this home folder, other than Cline's own.
func (s *setup) footprint() footprint {
	var total footprint
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		variables, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
		if !bytes.Contains(variables, []byte("HOME="+s.home+"\x00")) || isCline(pid) {
			continue
		}
		if memory, err := privateMemory(pid); err == nil {
			total.processes++
			total.memory += memory
		}
	}
	return total
}

func isCline(pid int) bool {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	line := string(data)
	return strings.Contains(line, "/cline\x00") || strings.Contains(line, "/.cline\x00") ||
		strings.Contains(line, "/@cline/")
}

// withServers returns what configures these servers, and wraps them with flags unless those are
// empty.
func withServers(servers []config.Server, flags string) func(*lab) error {
	return func(l *lab) error {
		settings, err := config.Put(nil, servers...)
		if err != nil {
			return err
		}
		if err := writeFile(l.settings, settings); err != nil || flags == "" {
			return err
		}
		_, err = l.output(l.words("mcp wrap --all " + flags)...)
		return err
	}
}

func benchCost(l *lab) error {
	popular, err := testutil.InstallPopular()
	if err != nil {
		return err
	}
	none, err := l.newSetup("No servers", func(*lab) error { return nil })
	if err != nil {
		return err
	}
	plain, err := l.newSetup("Ten servers", withServers(popular, ""))
	if err != nil {
		return err
	}
	plain.slow = true
	setups := []*setup{none, plain}
	for _, form := range []string{"", " --tools trim", " --tools brief", " --tools index"} {
		flags := "--on-demand" + form
		wrapped, err := l.newSetup("`wrap --all "+flags+"`", withServers(popular, flags))
		if err != nil {
			return err
		}
		setups = append(setups, wrapped)
	}
	if err := firstRequests(21, setups...); err != nil {
		return err
	}
	if err := printCosts(setups); err != nil {
		return err
	}
	estimate, err := plain.output(l.clinectl, "context", "--json")
	tokens := humanize.Comma(gjson.Get(estimate, "tokens").Int())
	printFigures(figure{"`clinectl context` estimates the ten servers at", tokens + " tokens"})
	return err
}

// printCosts compares each setup with the first.
func printCosts(setups []*setup) error {
	var definitions []string
	for _, s := range setups {
		definitions = append(definitions, strings.Trim(s.tools, "[]"))
	}
	tokens, err := testutil.CountTokens(context.Background(), definitions...)
	if err != nil {
		return err
	}
	fmt.Println("\n| | First request | Against no servers | Servers' memory | Tools | Tokens |")
	fmt.Println("|---|--:|--:|--:|--:|--:|")
	for i, s := range setups {
		fmt.Printf("| %s | %s | %.2f× | %s | %d | %s |\n", s.label, short(s.median()), s.ratio(&setups[0].job),
			s.memory, gjson.Get(s.tools, "#").Int(), humanize.Comma(int64(tokens[i])))
	}
	return nil
}

func benchScope(l *lab) error {
	const projects, each = 20, 5
	server := []string{"node", l.pinned + "mcp-server-memory"}
	alone, err := l.newSetup("Five global servers", func(l *lab) error {
		return writeServers(l.settings, each, server...)
	})
	if err != nil {
		return err
	}
	const label = "The same five as one of 20 synced projects, whose servers all have different names"
	scoped, err := l.newSetup(label, func(l *lab) error {
		for number := range projects {
			if err := l.syncProject(number, each, server, number == 0); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := firstRequests(7, alone, scoped); err != nil {
		return err
	}
	globalTools := gjson.Get(alone.tools, "#").Int()
	projectTools := gjson.Get(scoped.tools, "#").Int()
	if globalTools == 0 || globalTools != projectTools {
		const problem = "the model got %d tools in one setup, and %d in the other"
		return fmt.Errorf(problem, globalTools, projectTools)
	}
	printJobs(&alone.job, &scoped.job)
	printFigures(figure{"The first request comes later by", short(scoped.median() - alone.median())})
	return nil
}

// syncProject makes a project whose servers have names of their own. Number 0 is the lab's project.
func (l *lab) syncProject(number, servers int, command []string, verify bool) error {
	root := l.project
	if number > 0 {
		root += "-" + strconv.Itoa(number)
	}
	path := filepath.Join(root, ".cline/mcp.json")
	if err := writeServers(path, servers, command...); err != nil {
		return err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	data = bytes.ReplaceAll(data, []byte(`"server-`), fmt.Appendf(nil, `"server-%d-`, number))
	if err := writeFile(path, data); err != nil {
		return err
	}
	noVerify := "--no-verify=" + strconv.FormatBool(!verify)
	_, err = l.output(l.clinectl, "-C", root, "mcp", "sync", "--yes", noVerify)
	return err
}

func benchLogs(l *lab) error {
	line := `{"ts":"2026-01-02T10:00:00Z","hookName":"tool_result",` +
		`"tool_result":{"id":"1","name":"db__query","error":"refused",` +
		`"output":"` + strings.Repeat("x", 870) + "\"}}\n"
	path := filepath.Join(l.home, ".cline/data/logs/hooks.jsonl")
	var jobs []*job
	for _, size := range []int{30e6, 300e6} {
		own := fmt.Sprint(path, size)
		if err := writeFile(own, bytes.Repeat([]byte(line), size/len(line))); err != nil {
			return err
		}
		jobs = append(jobs, &job{
			label:  fmt.Sprintf("`clinectl mcp logs --failed`, %d MB", size/1e6),
			prints: "refused",
			args:   []string{"env", "CLINE_HOOKS_LOG_PATH=" + own, l.clinectl, "mcp", "logs", "--failed"},
		})
	}
	return l.compare(5, jobs...)
}
