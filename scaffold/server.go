package scaffold

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"text/template"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/store"
)

// A project is the files of servers/all, servers/LANG/all and servers/LANG/TRANSPORT. Each ends in
// .tmpl, which keeps Go's tools and git from taking it for one of ours.
//
//go:embed all:servers
var serverTemplates embed.FS

const (
	serverTool = "get_issue"
	serverPort = 3000
)

// ServerLanguages are the languages that a server can be written in.
func ServerLanguages() []string { return []string{"ts", "python", "go"} }

// ParseServerLanguage reads a language by any of its usual names.
func ParseServerLanguage(text string) (lang string, ok bool) {
	switch strings.ToLower(text) {
	case "ts", "typescript":
		return "ts", true
	case "python", "py":
		return "python", true
	case "go", "golang":
		return "go", true
	}
	return "", false
}

// CheckServerName says why a new server cannot have this name, if it cannot. The name goes into
// source code, a package name and Cline's tool names, so it is held to what all of them take.
func CheckServerName(name string) error {
	if _, hashed := host.ToolName(name, serverTool); hashed || name == "" || strings.IndexAny(name, "-_") == 0 {
		return fmt.Errorf("%q cannot name a new server: use up to %d letters, digits, - and _, starting with a letter or a digit",
			name, host.MaxToolName-len("__"+serverTool))
	}
	return nil
}

// Server is a new MCP server project.
type Server struct {
	Name    string // passes CheckServerName
	Lang    string // one of ServerLanguages
	HTTP    bool
	Dir     string // the project's folder, absolute
	Windows bool
}

// toolchain is how a language's project is made ready and started, from inside its folder.
type toolchain struct {
	toolFile string
	prepare  []string
	start    string
}

func (s Server) toolchain() toolchain {
	switch s.Lang {
	case "ts":
		// Without --silent, npm writes the script's name to stdout.
		return toolchain{"src/server.ts", []string{"npm install", "npm test"}, "npm start --silent"}
	case "python":
		system := "python3"
		python := ".venv/bin/python"
		if s.Windows {
			system = "py"
			python = ".venv/Scripts/python.exe"
		}
		prepare := []string{system + " -m venv .venv", python + " -m pip install -r requirements.txt", python + " -m pytest"}
		return toolchain{"server.py", prepare, python + " main.py"}
	}
	program := "server"
	if s.Windows {
		program += ".exe"
	}
	return toolchain{"server.go", []string{"go mod tidy", "go test", "go build -o " + program}, "./" + program}
}

// Commands returns the shell lines that lead from the new folder to a server that Cline loads.
func (s Server) Commands() []string {
	return slices.Concat([]string{diag.Shell("cd", s.Name)}, s.commandsInside(diag.Shell(s.Dir)))
}

// commandsInside takes the project's folder as the shell should read it.
func (s Server) commandsInside(dir string) []string {
	tools := s.toolchain()
	if !s.HTTP {
		return append(tools.prepare, fmt.Sprintf("clinectl mcp add %s --cwd %s -- %s", s.Name, dir, tools.start))
	}
	return append(tools.prepare,
		`export MCP_TOKEN="$(openssl rand -hex 32)"`,
		tools.start+" &",
		fmt.Sprintf(`clinectl mcp add %s http://127.0.0.1:%d/mcp --header "Authorization: Bearer $MCP_TOKEN"`, s.Name, serverPort))
}

// Change plans to write the project. It refuses a folder that has anything in it.
func (s Server) Change() store.Change {
	return store.EditTree(s.Dir, func(old store.Tree) (store.Tree, error) {
		if len(old) > 1 || old != nil && !old["."].Mode.IsDir() {
			return nil, diag.Refuse("%s already exists; nothing was changed", s.Dir).
				WithHint("choose another name, or move that out of the way")
		}
		return s.render()
	})
}

// serverFacts is what the templates can use.
type serverFacts struct {
	Server
	Package, Tool, ToolFile string
	Port                    int
	Commands                []string
}

func (s Server) render() (store.Tree, error) {
	// The suffix keeps the package apart from a standard one, or from a dependency, of the same name.
	facts := serverFacts{s, strings.ToLower(s.Name) + "-mcp", serverTool, s.toolchain().toolFile, serverPort, s.commandsInside(`"$PWD"`)}
	transport := "stdio"
	if s.HTTP {
		transport = "http"
	}
	tree := store.Tree{}
	for _, layer := range []string{"servers/all", path.Join("servers", s.Lang, "all"), path.Join("servers", s.Lang, transport)} {
		err := fs.WalkDir(serverTemplates, layer, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			text, err := facts.fill(name)
			tree[strings.TrimSuffix(strings.TrimPrefix(name, layer+"/"), ".tmpl")] = store.Node{Mode: 0o644, Data: text}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return tree, nil
}

func (f serverFacts) fill(name string) ([]byte, error) {
	parsed, err := template.ParseFS(serverTemplates, name)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = parsed.Execute(&text, f)
	return text.Bytes(), err
}
