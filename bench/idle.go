//go:build tools && linux

package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/testutil"
)

// benchIdle has Cline use each of the ten servers in one task, and then leave them alone.
func benchIdle(l *lab) error {
	popular, err := testutil.InstallPopular()
	if err != nil {
		return err
	}
	// The limit is short only to save time. It outlasts the ten calls, so that all ten run at once.
	s, err := l.newSetup("", withServers(popular, "--on-demand --idle 15s"))
	if err != nil {
		return err
	}
	defer s.agent.Close()

	var unused, used, idle footprint
	var playErr error
	play := func(model *testutil.Model) {
		unused = s.footprint()
		playErr = callEach(model, popular)
		used = s.footprint()
		idle = s.awaitFootprint(unused.processes)
	}
	if _, err := s.agent.Run(context.Background(), testutil.Task{Dir: s.project, Play: play}); err != nil {
		return err
	}
	if playErr != nil {
		return playErr
	}
	printFootprints(unused, used, idle)
	return nil
}

func printFootprints(unused, used, idle footprint) {
	fmt.Print("\n| | Processes | Memory |\n|---|--:|--:|\n")
	fmt.Printf("| Before any call | %d | %s |\n", unused.processes, unused.memory)
	fmt.Printf("| After a call to each | %d | %s |\n", used.processes, used.memory)
	fmt.Printf("| Left idle | %d | %s |\n", idle.processes, idle.memory)
}

// callEach calls the first tool of each server. Most refuse the empty arguments, but it is the
// server that does so.
func callEach(model *testutil.Model, servers []config.Server) error {
	tools := gjson.GetBytes(model.Request().Body, "tools")
	for _, server := range servers {
		tool := tools.Get(`#(function.name%"` + server.Name + `__*").function.name`).Str
		if tool == "" {
			return fmt.Errorf("the model got no tool of %s", server.Name)
		}
		if result := model.Call(tool, "{}"); strings.Contains(result, "clinectl proxy:") {
			return fmt.Errorf("%s did not reach its server: %s", tool, result)
		}
	}
	return nil
}

// awaitFootprint waits until only so many processes are left, or else gives what there is after a
// minute.
func (s *setup) awaitFootprint(processes int) footprint {
	const pause = 500 * time.Millisecond
	deadline := time.Now().Add(time.Minute)
	for s.footprint().processes > processes && time.Now().Before(deadline) {
		time.Sleep(pause)
	}
	time.Sleep(pause) // a proxy gives its own memory back just after its server has gone
	return s.footprint()
}
