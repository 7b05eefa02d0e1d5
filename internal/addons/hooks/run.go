package hooks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/proc"
	"clinectl/platform"
)

// How long each kind of host waits for a PreToolUse hook.
const (
	cliLimit    = 120 * time.Second
	editorLimit = 30 * time.Second
)

// commandOn returns the command by which a host starts a hook.
func commandOn(env platform.Env, h host.Host, path string) []string {
	switch {
	case host.ChoosesInterpreter.Has(h):
		data, _ := platform.ReadFile(path) // then the interpreter says that it cannot read it
		return append(interpreter(env, path, data), path)
	case env.OS == "windows":
		return []string{"powershell", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-File", path}
	}
	return []string{"/bin/sh", "-c", `"$0"`, path}
}

// run starts a hook in dir as a host would, and ends all that it started.
func run(ctx context.Context, env platform.Env, h host.Host, path, dir, payload string) output {
	command := commandOn(env, h, path)
	program, found := env.LookPath(command[0], env.Get("PATH"), dir)
	if !found && command[0] == "py" { // on Windows the CLI then tries python, without the -3
		command = command[1:]
		program, found = env.LookPath("python", env.Get("PATH"), dir)
	}
	if !found {
		return output{failure: fmt.Sprintf("the hook needs the program %q, which was not found", command[0])}
	}
	limit := editorLimit
	if host.ChoosesInterpreter.Has(h) {
		limit = cliLimit
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	process, err := proc.Start(ctx, proc.Spec{Path: program, Args: command[1:], Env: env.Vars, Dir: dir})
	if err != nil {
		return output{failure: "the hook cannot be started: " + platform.Cause(err).Error()}
	}
	defer process.Stop()
	go func() {
		_, _ = io.WriteString(process.Stdin, payload) // a hook need not read it
		_ = process.Stdin.Close()
	}()
	stdout, _ := io.ReadAll(io.LimitReader(process.Stdout, diag.MaxFileSize+1)) // it ends with the hook
	if len(stdout) > diag.MaxFileSize {
		return output{failure: fmt.Sprintf("the hook printed more than %d MiB", diag.MaxFileSize>>20)}
	}
	exit := process.Exit()
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return output{failure: fmt.Sprintf("the hook did not end within %.0f seconds", limit.Seconds())}
	}
	return output{stdout: string(stdout), stderr: process.Stderr(), exitCode: exit.Code}
}
