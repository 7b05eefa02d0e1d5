package doctor

import (
	"context"
	"errors"
	"fmt"

	"clinectl/internal/cline/host"
	"clinectl/internal/cline/hub"
	"clinectl/internal/diag"
	"clinectl/internal/servers/companion"
	"clinectl/internal/servers/scope"
)

// checkPluginRuns asks the CLI's hub whether it has blocked the plugin.
// Without a hub a block ends with its task, and there is nothing to see.
func (x *exam) checkPluginRuns() {
	if exists, _ := scope.HasPlugin(x.Env); !exists {
		return
	}
	path := scope.PluginPath(x.Env)
	cause, err := hub.PluginFailure(x.ctx, x.Env, path)
	if err != nil && !errors.Is(err, hub.ErrNotRunning) {
		x.skip("whether Cline's hub has blocked clinectl's plugin: " + diag.SafeLine(err.Error()))
	}
	if cause == "" {
		return
	}
	fix := &Fix{
		Summary: "Have Cline's hub load the plugin again",
		stage:   stageMachine,
		tidy:    func(ctx context.Context) error { return hub.ReloadPlugin(ctx, x.Env, path) },
	}
	const message = "Cline's hub has blocked this plugin, so no task of the CLI gets its project's servers " +
		"or switches. The last failure: %.200s"
	x.offer(fix, ruleScopeSetup, host.LoadsPlugins, place{path: path},
		fmt.Sprintf(message, diag.SafeLine(cause)), "run clinectl doctor --fix, or stop the hub with: cline hub stop")
}

// checkCompanion reports each editor that cannot tell a window's project before its first task.
func (x *exam) checkCompanion() {
	if !scope.IsSetUp(x.Env) {
		return
	}
	for _, editor := range companion.Missing(x.Env) {
		var fix *Fix
		hint := "put that editor's command on the PATH, then run: clinectl doctor --fix"
		if _, found := x.Env.EditorCommand(editor); found {
			hint = "install it with: clinectl doctor --fix"
			fix = &Fix{
				Summary: "Install clinectl's companion extension in " + editor.Target,
				Note:    "It tells clinectl each window's folders, and does nothing else. Undo leaves it installed.",
				stage:   stageMachine,
				tidy:    func(ctx context.Context) error { return companion.Install(ctx, x.Env, editor) },
			}
		}
		message := fmt.Sprintf("clinectl's companion extension is missing or out of date in %s, so a window's "+
			"first task is offered every project's tools", editor.Target)
		x.offer(fix, ruleNoCompanion, host.Set{host.Extension}, place{path: editor.ExtensionsDir}, message, hint)
	}
}
