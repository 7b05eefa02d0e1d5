package ui

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"clinectl/internal/diag"
	"clinectl/platform"
)

// Draft is a copy of a file for the person to edit, so that the file itself changes at once and undoably.
type Draft struct {
	Path string
	dir  string
}

// NewDraft saves data in a temporary folder, at the relative path name.
func NewDraft(name string, data []byte) (Draft, error) {
	dir, err := os.MkdirTemp("", "clinectl-edit-")
	if err != nil {
		return Draft{}, err
	}
	draft := Draft{Path: filepath.Join(dir, name), dir: dir}
	if err = os.MkdirAll(filepath.Dir(draft.Path), 0o700); err == nil {
		err = os.WriteFile(draft.Path, data, 0o600)
	}
	return draft, err
}

// Discard deletes the copy.
func (d Draft) Discard() { _ = os.RemoveAll(d.dir) }

// Editor returns the command line of the person's editor.
func (c Console) Editor(env platform.Env) ([]string, error) {
	setting := cmp.Or(env.Get("VISUAL"), env.Get("EDITOR"))
	switch {
	case setting == "" && !c.Interactive:
		return nil, diag.Usage("no editor is set, and there is no terminal to run one on").WithHint("set VISUAL or EDITOR")
	case setting == "" && env.OS == "windows":
		setting = "notepad"
	case setting == "":
		setting = "vi"
	}
	words := []string{setting}
	if _, isProgram := env.LookPath(setting, "", ""); !isProgram { // a path with spaces or backslashes needs no quotes
		line := setting
		if env.OS == "windows" { // a backslash there is part of a path
			line = strings.ReplaceAll(setting, `\`, `\\`)
		}
		var err error
		words, err = shellquote.Split(line)
		if err != nil || len(words) == 0 {
			return nil, diag.Usage("cannot read the editor setting %q", setting).WithHint("check the quotes in VISUAL or EDITOR")
		}
	}
	// These hand the file to a window and return at once, unless told to wait.
	program := strings.TrimSuffix(filepath.Base(words[0]), filepath.Ext(words[0]))
	if len(words) == 1 && slices.Contains([]string{"code", "code-insiders", "codium", "cursor", "windsurf", "subl", "zed"}, program) {
		words = append(words, "--wait")
	}
	return words, nil
}

// Edit runs the editor on a draft and returns what it saved. Ctrl-C is the editor's to handle.
func (c Console) Edit(editor []string, draft Draft) ([]byte, error) {
	command := exec.Command(editor[0], append(editor[1:], draft.Path)...)
	command.Stdin = c.In
	command.Stdout = c.Err.W
	command.Stderr = c.Err.W
	if err := command.Run(); err != nil {
		return nil, diag.Fail("the editor %s failed: %w; nothing was changed", editor[0], err).
			WithHint("choose the editor with VISUAL or EDITOR")
	}
	return platform.ReadFile(draft.Path)
}
