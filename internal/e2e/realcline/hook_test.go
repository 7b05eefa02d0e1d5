//go:build unix

package realcline

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"clinectl/internal/testutil"
	"clinectl/platform"
)

// Each way in which a guard can go wrong is tried once, with a name and a folder that the seed picks.
func TestHookTestAgreesWithTheRealCline(t *testing.T) {
	t.Parallel()
	const cancel = `echo '{"cancel": true}'`
	guards := []struct {
		name, script string
		isLink       bool
	}{
		{script: "#!/bin/sh\ngrep -q '\"commands\":\"\\[.\"touch ran' && " + cancel},
		{script: "#!/bin/sh\n" + cancel, isLink: true},
		{script: "#!/bin/sh\n" + cancel, name: "pre-tool-use"},
		{script: "#!/bin/sh\necho Checking\n" + cancel},
		{script: "#!/bin/sh\nexit 2"},
		{script: "#!/bin/sh\n" + cancel + "\nexit 1"},
		{script: "echo Checking\nprintf 'HOOK_CONTROL\\t{\"cancel\": true}'"},
		{script: "#!/usr/bin/env -S sh -e\n" + cancel},
	}
	home := testutil.NewHome(t)
	agent := testutil.NewAgent(t, home.Dir)
	r := rand.New(rand.NewPCG(25, 1))
	stopped := 0
	for i, guard := range guards {
		project := filepath.Join(home.Dir, fmt.Sprint("project", i))
		if guard.name == "" {
			guard.name = []string{"PreToolUse", "pretooluse", "PreToolUse.sh"}[r.IntN(3)]
		}
		hook := filepath.Join(filepath.Base(project), []string{".clinerules", ".cline"}[r.IntN(2)], "hooks", guard.name)
		home.Write(hook, guard.script)
		if guard.isLink {
			target := filepath.Join(project, "guard")
			if err := os.Rename(filepath.Join(home.Dir, hook), target); err != nil {
				t.Fatal(err)
			}
			testutil.Symlink(t, target, filepath.Join(home.Dir, hook))
		}

		// The exit code is 1 for a faulty guard, and Cline ends a task whose call is stopped.
		answer, _ := home.Command("-C", project, "hook", "test", "run_commands", "commands=touch ran", "--yes", "--json").Output()
		call := testutil.Call{Tool: "run_commands", Input: `{"commands":["touch ran"]}`}
		transcript, err := agent.Run(t.Context(), testutil.Task{Dir: project, Calls: []testutil.Call{call}})
		if len(transcript.Requests) == 0 {
			t.Fatal(err)
		}
		wasStopped := !platform.Exists(filepath.Join(project, "ran"))
		if gjson.GetBytes(answer, "stopped.cli").Raw != fmt.Sprint(wasStopped) {
			t.Errorf("%s with %q: Cline stopped the call: %t, but hook test says %s", hook, guard.script, wasStopped, answer)
		}
		if wasStopped {
			stopped++
		}
	}
	if stopped != 3 {
		t.Errorf("Cline stopped %d calls, and three of the guards should hold", stopped)
	}
}
