package hooks

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/platform"
)

// interpreter returns the command that the CLI puts before a hook's path.
func interpreter(env platform.Env, name string, data []byte) []string {
	if words := shebang(data); len(words) > 0 {
		if command := simplify(env, words); command != nil {
			return command
		}
		return words
	}
	switch filepath.Ext(name) {
	case ".js", ".mjs", ".cjs":
		return []string{"node"}
	case ".ts", ".mts", ".cts":
		return []string{"bun", "run"}
	case ".py":
		return simplify(env, []string{"python3"})
	case ".ps1":
		if env.OS == "windows" {
			return []string{"powershell", "-File"}
		}
		return []string{"pwsh", "-File"}
	}
	return []string{"bash"}
}

// shebang returns the words after the #! of the first line.
func shebang(data []byte) []string {
	line, _, _ := bytes.Cut(data, []byte("\n"))
	command, ok := strings.CutPrefix(host.Trim(string(line)), "#!")
	if !ok {
		return nil
	}
	return strings.Fields(command)
}

// simplify does what the CLI does to a first line: it drops env, and finds shells and Python on PATH.
func simplify(env platform.Env, words []string) []string {
	if len(words) == 0 {
		return nil
	}
	program := path.Base(strings.ToLower(strings.ReplaceAll(words[0], `\`, "/")))
	isPython := program == "python" || program == "python3"
	switch {
	case program == "env":
		return simplify(env, words[1:])
	case isPython && env.OS == "windows":
		return slices.Concat([]string{"py", "-3"}, words[1:])
	case isPython || isShell(program):
		return slices.Concat([]string{program}, words[1:])
	}
	return words
}

func isShell(program string) bool { return program == "sh" || program == "bash" || program == "zsh" }
