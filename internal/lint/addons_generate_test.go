//go:build unix

package lint

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// world is a home folder with a project in it, filled with files as people write them, right and wrong.
type world struct {
	Home, Project string

	t *testing.T
	r *rand.Rand
}

func generateWorld(t *testing.T, seed uint64) world {
	t.Helper()
	home := realPath(t.TempDir())
	w := world{Home: home, Project: filepath.Join(home, "project"), t: t, r: rand.New(rand.NewPCG(seed, 25))}
	w.write("project/.git/HEAD", "")
	for range 14 {
		w.write(w.pick(rulePlaces...)+w.textName(), w.text(ruleFields))
	}
	for _, name := range []string{"project/AGENTS.md", ".agents/AGENTS.md", "project/CLAUDE.md", "project/pkg/AGENTS.md"} {
		if w.r.IntN(2) == 0 {
			w.write(name, w.text(ruleFields))
		}
	}
	for range 6 {
		w.write(w.pick(workflowPlaces...)+w.textName(), w.text(ruleFields))
		w.write(w.pick(hookPlaces...)+w.pick(hookNames...), "#!/bin/sh\necho {}\n")
		name := w.pick("a", "b", "c", "sub/d") + w.pick(".yaml", ".yaml", ".yml", ".YAML", ".md")
		w.write(w.pick("project/.cline/agents/", ".cline/agents/")+name, w.subagent())
	}
	if w.r.IntN(3) == 0 {
		w.write("project/.cline/company/managed.json", w.pick("{}", "{}", "1", "{"))
		w.write("project/.cline/company/rules.md", w.text(ruleFields))
	}
	for _, name := range []string{"one", "two", "three"} {
		w.addPlugin(".agents/plugins/" + name + "/")
	}
	return w
}

var (
	rulePlaces = []string{
		"project/.clinerules/", "project/.clinerules/", "project/.cline/rules/", "project/.clinerules/sub/",
		"project/.cursor/rules/", ".cline/rules/", "Cline/Rules/", "Documents/Cline/Rules/",
	}
	workflowPlaces = []string{
		"project/.clinerules/workflows/", "project/.cline/workflows/", "project/.cline/workflows/sub/",
		".cline/workflows/", "Documents/Cline/Workflows/",
	}
	hookPlaces = []string{"project/.clinerules/hooks/", "project/.cline/hooks/", ".cline/hooks/", "Documents/Cline/Hooks/"}
	hookNames  = []string{
		"PreToolUse", "pretooluse.sh", "PreToolUse.SH", "PreToolUse.rb", "pre-tool-use.sh", "TaskStart.py",
		"PreCompact", "Notification", "TaskError .js", "guard.sh", "sub/PostToolUse", "PostToolUse.example",
	}
	ruleFields = []string{
		"name: style", "name: Other", "name: 12", "name: ' '", "name:", "name: [a]", "description: 5",
		"description: Use when: testing", "description: 'quoted: fine'", "paths: []", "paths: **/*.ts",
		"paths:\n  - **/*.ts\n  - src/**", "paths:\n  - \"**/*.ts\"", "paths: [**/*.{ts,tsx}, *.js]",
		"globs: *.ts,*.tsx", "alwaysApply: false", "disabled: true", "disabled: false", `disabled: "false"`,
		"disabled: no", "disabled:", "enabled: false", "enabled: 1", "# A heading", "just some words",
		"\tauthor: me", "- item", "tags: [a, b",
	}
	subagentFields = []string{
		"tools: a, b", "tools: [a, b]", "tools: [1]", "tools:", "skills:\n  - a", "modelId: m", "modelId: 4", "modelId: ''",
		"maxIterations: 3", "maxIterations: 0", "maxIterations: 2.5", "maxIterations: '3'", "other: 1", "other: a: b",
	}
)

func (w world) pick(choices ...string) string { return choices[w.r.IntN(len(choices))] }

// mostly returns the first choice three times out of four.
func (w world) mostly(usual string, others ...string) string {
	if w.r.IntN(4) > 0 {
		return usual
	}
	return w.pick(others...)
}

func (w world) textName() string {
	stem := w.pick("style", "Style", "test", "git", "api", "docs", "AGENTS", ".hidden", "a.b")
	return stem + w.mostly(".md", ".txt", ".MD", ".markdown", ".mdc", "")
}

func (w world) text(fields []string, first ...string) string {
	lines := first
	for range w.r.IntN(3) {
		lines = append(lines, w.pick(fields...))
	}
	text := w.mostly("Do it well.\n", "", " \n", "Above.\n\n---\n\nBelow.\n")
	if len(lines) > 0 {
		open := w.mostly("---\n", "\n---\n", "--- \n", "\ufeff---\n")
		text = open + strings.Join(lines, "\n") + w.mostly("\n---\n", "\n---", "\n--- \n", "\n----\n", "\n") + text
	}
	return strings.ReplaceAll(text, "\n", w.mostly("\n", "\r\n"))
}

func (w world) subagent() string {
	name := w.mostly(w.pick("name: reviewer", "name: Reviewer", "name: tester"), "name: 7", "title: x")
	return w.text(subagentFields, name, w.mostly("description: Reviews", "description: ''", "about: x"))
}

func (w world) addPlugin(dir string) {
	schema := func(name string) string {
		return w.mostly(`"$schema": "https://agent-plugins.org/schemas/1.0.0/`+name+`.schema.json", `, "", `"$schema": "x", `)
	}
	name := w.mostly(w.pick(`"acme"`, `"kit.x"`, `"a"`, `"b-2"`), `"Acme"`, `"a--b"`, "3")
	extra := w.mostly("", `, "version": 1`, `, "author": "me"`, `, "author": {"name": "x"}`, `, "keywords": [1]`, `, "x": 1`, ",")
	w.write(dir+"plugin.json", "{"+schema("plugin")+`"name": `+name+extra+"}")

	server := func() string {
		local := `"type": "stdio", "command": ` + w.mostly(`"node"`, `"./run"`, `"/bin/x"`, `"npx -y x"`, `"./../x"`, `"./skills"`) +
			w.pick("", `, "args": ["${PLUGIN_ROOT}/x"]`, `, "args": [1]`, `, "cwd": "${PLUGIN_DATA}/x"`, `, "cwd": "."`,
				`, "cwd": "./"`, `, "env": {"A": "${PLUGIN_DATA}"}`, `, "env": {"PLUGIN_ROOT": "x"}`, `, "timeout": 5`)
		remote := `"type": ` + w.mostly(`"streamable-http"`, `"sse"`, `"http"`) + `, "url": ` +
			w.pick(`"https://example.com/mcp"`, `"http://example.com/"`, `"http://127.0.0.1:9/"`, `"https://a@example.com/"`) +
			w.mostly("", `, "headers": {"A": "b"}`, `, "headers": {"A": "b", "a": "c"}`, `, "headers": {"a b": "c"}`)
		return "{" + w.pick(local, remote) + "}"
	}
	servers := `"mcpServers": {"x": ` + server() + `, "y": ` + server() + "}"
	w.write(dir+"mcp.json", "{"+schema("mcp")+servers+w.mostly("", `, "version": 1`)+"}")

	fields := []string{"license: MIT", "version: 1", "metadata:\n  a: b", "metadata:\n  a: 1", "compatibility: ''", "allowed-tools: [a]"}
	for _, skill := range []string{"deploy", "review"} {
		name := w.mostly("name: "+skill, "name: other", "name: Deploy")
		w.write(dir+"skills/"+skill+"/SKILL.md", w.text(fields, name, w.mostly("description: Does it", "description:")))
	}
}

// write makes one file in ten a link to a file elsewhere.
func (w world) write(name, text string) {
	path := filepath.Join(w.Home, name)
	_ = os.Remove(path) // an earlier one of this name may be a link
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil && w.r.IntN(10) == 0 {
		target := filepath.Join(w.Home, "linked-"+strings.ReplaceAll(name, "/", "-"))
		err = os.Symlink(target, path)
		path = target
	}
	if err == nil {
		err = os.WriteFile(path, []byte(text), 0o755)
	}
	if err != nil {
		w.t.Fatal(err)
	}
}
