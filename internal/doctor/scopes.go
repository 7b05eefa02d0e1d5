package doctor

import (
	"bytes"
	"errors"
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers"
	"clinectl/internal/servers/migrate"
	"clinectl/internal/servers/repo"
	"clinectl/internal/servers/scope"
	"clinectl/internal/store"
)

// checkScopes checks what leads Cline to the servers of each project: the plugin, the stand-ins and the records.
func (x *exam) checkScopes() {
	projects, damaged := scope.All(x.Env)
	for _, err := range damaged {
		x.offer(x.restoreRecord(err), ruleOwnFile, nil, place{}, err.Error()+", so that project's servers do not load", diag.HintOf(err))
	}
	for _, err := range migrate.Unconverted(x.Env) {
		x.ownFile("", err)
	}
	files, all := x.liveFiles()
	if !all {
		return
	}
	for _, f := range servers.Hidden(files, x.records) {
		x.keep(f, nil)
	}
	if len(projects) > 0 && scope.IsPluginOff(x.Env) {
		x.add(ruleScopeSetup, host.LoadsPlugins, place{path: scope.PluginPath(x.Env)},
			"this plugin is disabled in Cline, so the CLI gets no project's or local server", "enable it again in: cline config")
	}
	x.checkPluginRuns()
	x.checkCompanion()
	x.checkGenerated(host.LoadsPlugins, "the plugin that gives the CLI each project's servers", edit{
		path: scope.PluginPath(x.Env), plain: true, apply: func(data []byte) ([]byte, error) { return scope.RepairPlugin(x.Env, data) },
	})
	x.checkGenerated(host.TellsProject.Without(host.LoadsPlugins), "an entry that leads an editor to a project's server", edit{
		path: x.files[0].Path, apply: func(data []byte) ([]byte, error) { return scope.RepairStandIns(x.Env, data) },
	})
}

// restoreRecord returns the fix that replaces a damaged record by the history's last copy, if
// there is one.
func (x *exam) restoreRecord(cause error) *Fix {
	damaged, isDamaged := errors.AsType[repo.DamagedError](cause)
	if !isDamaged {
		return nil
	}
	for _, copied := range x.Store.Copies(damaged.Path) {
		if _, err := repo.DecodeRecord(damaged.Path, copied); err != nil {
			continue
		}
		restore := store.EditSettings(damaged.Path, func([]byte) ([]byte, error) { return copied, nil })
		summary := "Restore " + x.Env.Short(damaged.Path) + " from the history"
		return &Fix{Summary: summary, stage: stageMachine, changes: []store.Change{restore}}
	}
	return nil
}

// checkGenerated reports a file that writing it anew would change.
func (x *exam) checkGenerated(hosts host.Set, what string, write edit) {
	data, _ := x.read(write.path) // one that cannot be read is of no use to Cline either
	switch wanted, err := write.apply(data); {
	case err != nil && scope.IsSetUp(x.Env):
		x.add(ruleScopeSetup, hosts, place{path: write.path}, strings.TrimSuffix(err.Error(), "; nothing was changed"), diag.HintOf(err))
	case err == nil && !bytes.Equal(data, wanted):
		fix := &Fix{Summary: "Write again " + what, stage: stageMachine, edits: []edit{write}}
		message := what + " is missing, out of date or left over"
		x.offer(fix, ruleScopeSetup, hosts, place{path: write.path}, message, "fix it with: clinectl doctor --fix")
	}
}
