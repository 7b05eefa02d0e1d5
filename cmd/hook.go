package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"clinectl/internal/addons/hooks"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
)

func hookCommand(a *app) *cobra.Command {
	const example = `  clinectl hook test run_commands commands='rm -rf build'
  clinectl hook test memory__delete_entities entityNames='["alice"]'`
	test := &cobra.Command{
		Use:   "test TOOL [K=V...]",
		Short: "Say whether the PreToolUse hooks stop a call",
		Long: `Give a call to the PreToolUse hooks as the CLI, the extension and the legacy
extension each would, and say whether it is stopped, and if not why.

TOOL is one of Cline's own tools, or SERVER__TOOL. A value that is valid JSON is
taken as that. The hooks really run, those of a repository only after you agree.
No tool is called. The exit code is 1 if a hook is at fault.`,
		Example:           example,
		Args:              wantArgs(-1, "TOOL"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(c *cobra.Command, args []string) error {
			return a.testHooks(c.Context(), args[0], args[1:])
		},
	}
	return group("hook", "Try out Cline's hooks", example, []*cobra.Command{test})
}

func (a *app) testHooks(ctx context.Context, tool string, pairs []string) error {
	call, err := hooks.ParseCall(tool, pairs)
	if err != nil {
		return err
	}
	mayRun := func(brought []hooks.Hook) (bool, error) { return a.askToRunHooks(ctx, brought) }
	result, err := hooks.Trial{Env: a.env, Call: call, MayRun: mayRun}.Run(ctx)
	if err != nil {
		return err
	}
	if a.json {
		err = a.Out.JSON(result)
	} else {
		a.printHookTest(call, result)
	}
	if err == nil && diag.Fails(result.Findings, false) {
		return errReported
	}
	return err
}

func (a *app) askToRunHooks(ctx context.Context, brought []hooks.Hook) (bool, error) {
	if !a.canAsk() {
		return a.yes, nil
	}
	a.Err.Line("This repository brings hooks, which would run with your rights:")
	for _, hook := range brought {
		a.Err.Line("  %s", a.env.Short(hook.Path))
	}
	return a.Confirm(ctx, "Run them?", false)
}

func (a *app) printHookTest(call hooks.Call, result hooks.Result) {
	words := map[diag.Verdict]diag.Styled{
		diag.Yes:     diag.Green.Of("stopped"),
		diag.No:      diag.Yellow.Of("not stopped"),
		diag.Unknown: diag.Dim.Of("not known"),
	}
	var rows [][]diag.Styled
	for _, h := range host.All {
		verdict := words[result.Stopped[string(h)]]
		rows = append(rows, []diag.Styled{diag.Bold.Of(string(h)), diag.Plain.Of(call.On(h).Tool), verdict})
	}
	a.Out.Table([]string{"in", "hooks see", "the call is"}, rows)
	if len(result.Findings) > 0 {
		a.Out.Line("")
		a.Out.Findings(result.Findings)
	}
}
