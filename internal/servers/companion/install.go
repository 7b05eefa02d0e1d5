package companion

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clinectl/internal/diag"
	"clinectl/internal/proc"
	"clinectl/internal/store"
	"clinectl/platform"
)

// commandLimit is how long an editor's command may take to install or remove the companion.
const commandLimit = 2 * time.Minute

// Install installs the companion in an editor, with that editor's own command.
// It is not part of the history, so undo leaves it in place.
func Install(ctx context.Context, env platform.Env, editor platform.Editor) error {
	packed, err := pack(env)
	if err != nil {
		return err
	}
	// The file stays, so that the person can install it by hand if the command fails.
	path := filepath.Join(Dir(env), "clinectl-companion.vsix")
	if err := store.WriteCache(path, packed); err != nil {
		return diag.Fail("cannot write %s: %v", path, platform.Cause(err))
	}
	err = runEditor(ctx, env, editor, "--install-extension", path, "--force")
	if err == nil && !isCurrent(env, editor) {
		err = errors.New("its command did not put it in " + editor.ExtensionsDir)
	}
	if err != nil {
		return diag.Fail("clinectl's companion extension was not installed in %s: %v", editor.Target, err).
			WithHint("in that editor, run \"Extensions: Install from VSIX...\" and choose %s", path)
	}
	return nil
}

// Uninstall removes the companion from every editor, and the files that it wrote.
func Uninstall(ctx context.Context, env platform.Env) error {
	failures := []error{os.RemoveAll(Dir(env))}
	for _, editor := range Installed(env) {
		if err := runEditor(ctx, env, editor, "--uninstall-extension", ID); err != nil {
			failure := diag.Fail("clinectl's companion extension was not removed from %s: %v", editor.Target, err).
				WithHint("it does nothing any more; uninstall \"clinectl companion\" in that editor's Extensions view")
			failures = append(failures, failure)
		}
	}
	return errors.Join(failures...)
}

func runEditor(ctx context.Context, env platform.Env, editor platform.Editor, args ...string) error {
	program, found := env.EditorCommand(editor)
	if !found {
		return errors.New("its command line program was not found")
	}
	ctx, cancel := context.WithTimeout(ctx, commandLimit)
	defer cancel()
	// In an editor's terminal this variable would send the request to that editor's window instead.
	variables := slices.DeleteFunc(slices.Clone(env.Vars), func(variable string) bool {
		return strings.HasPrefix(variable, "VSCODE_IPC_HOOK_CLI=")
	})
	args = slices.Concat(program[1:], args, []string{"--extensions-dir", editor.ExtensionsDir})
	process, err := proc.Start(ctx, proc.Spec{Path: program[0], Args: args, Env: variables})
	if err != nil {
		return err
	}
	defer process.Stop()
	_ = process.Stdin.Close()
	_, _ = io.Copy(io.Discard, process.Stdout)
	<-process.Done()
	if exit := process.Exit(); exit.Code != 0 {
		complaint, _, _ := strings.Cut(strings.TrimSpace(process.Stderr()), "\n")
		return fmt.Errorf("%s ended with %s: %s", program[0], exit, diag.SafeLine(complaint))
	}
	return nil
}
