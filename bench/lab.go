//go:build tools && linux

package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/internal/testutil"
)

// lab is a section's own home folder, with a git repository in it to work in.
type lab struct {
	programs
	home, project, settings string
	env, offline            []string
}

func newLab(tools programs, home string, env []string) (*lab, error) {
	l := &lab{
		programs: tools, home: home, offline: env, env: append(testutil.HomeEnv(home), env...),
		project:  filepath.Join(home, "project"),
		settings: filepath.Join(home, ".cline/data/settings/cline_mcp_settings.json"),
	}
	// NODE_EXTRA_CA_CERTS slows each start of Node, which would count against the peers and the
	// floor.
	isForNode := func(variable string) bool { return strings.HasPrefix(variable, "NODE_") }
	l.env = slices.DeleteFunc(l.env, isForNode)
	if err := os.MkdirAll(l.project, 0o755); err != nil {
		return nil, err
	}
	return l, l.command("git", "init", "--quiet").Run()
}

func (l *lab) command(args ...string) *exec.Cmd {
	c := exec.Command(args[0], args[1:]...)
	c.Dir = l.project
	c.Env = l.env
	return c
}

// output runs a command that must succeed, and returns all that it printed.
func (l *lab) output(args ...string) (string, error) {
	out, err := l.command(args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%.2000s", strings.Join(args, " "), err, out)
	}
	return string(out), nil
}

func writeFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

// writeServers writes a settings file of servers that each run command, named server-0 and onwards.
func writeServers(path string, count int, command ...string) error {
	type entry struct {
		Type    string            `json:"type"`
		Command string            `json:"command"`
		Args    []string          `json:"args"`
		Env     map[string]string `json:"env"`
		Timeout int               `json:"timeout"`
	}
	servers := map[string]entry{}
	for i := range count {
		name := fmt.Sprintf("server-%d", i)
		servers[name] = entry{"stdio", command[0], command[1:], map[string]string{"INSTANCE": name}, 60}
	}
	data, err := json.MarshalIndent(map[string]map[string]entry{"mcpServers": servers}, "", "  ")
	if err != nil {
		return err
	}
	return writeFile(path, data)
}

// writeSkills writes skills of about size bytes into dir, named skill-0 and onwards: prose, lists,
// code, and a link to the web.
func writeSkills(dir string, count, size int) error {
	words := strings.Fields("the a build release test branch check each file before after run " +
		"deploy token service config and then with from `make` **never** review")
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // the same inputs in every run
	sentence := func() string {
		picked := make([]string, 14)
		for i := range picked {
			picked[i] = words[random.IntN(len(words))]
		}
		return strings.Join(picked, " ") + "."
	}
	for i := range count {
		name := fmt.Sprintf("skill-%d", i)
		const head = "---\nname: %s\ndescription: Release service %d to staging. " +
			"Use when the user asks to deploy or roll back.\n---\n\n" +
			"# Release\n\nSee [the runbook](https://example.com/runbook).\n"
		const section = "\n## Step %d\n\nFirst %s Then %s\n\n- %s\n- %s\n\n```sh\nmake release " +
			"STEP=%[1]d\n```\n"
		text := fmt.Appendf(nil, head, name, i)
		for step := 1; len(text) < size; step++ {
			text = fmt.Appendf(text, section, step, sentence(), sentence(), sentence(), sentence())
		}
		if err := writeFile(filepath.Join(dir, name, "SKILL.md"), text); err != nil {
			return err
		}
	}
	return nil
}
