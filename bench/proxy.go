//go:build tools && linux

package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
)

func benchProxy(l *lab) error {
	direct, err := connect(l.command(l.self, "-serve=0"))
	if err != nil {
		return err
	}
	defer direct.Close()
	proxied, err := connect(l.command(l.clinectl, "mcp", "proxy", "--", l.self, "-serve=0"))
	if err != nil {
		return err
	}
	defer proxied.Close()

	const (
		rounds = 100
		calls  = 1000 // in each round, which ends with a crash
		atOnce = 64
	)
	floor := &job{label: "One call, direct"}
	ours := &job{label: "One call, through `clinectl mcp proxy`"}
	floorBurst := &job{label: "64 calls at once, direct"}
	ourBurst := &job{label: "64 calls at once, through the proxy"}
	restart := &job{label: "The first call after a crash, which starts the server again"}
	var memory []megabytes
	for range rounds {
		err := errors.Join(
			direct.time(floor, calls, 1), proxied.time(ours, calls, 1),
			direct.time(floorBurst, 1, atOnce), proxied.time(ourBurst, 1, atOnce),
			proxied.crash(), proxied.time(restart, 1, 1))
		if err != nil {
			return err
		}
		now, err := privateMemory(proxied.server.Process.Pid)
		if err != nil {
			return err
		}
		memory = append(memory, now)
	}
	printJobs(floor, ours, floorBurst, ourBurst, restart)
	printFigures(
		figure{"Added to the median call", short(ours.median() - floor.median())},
		figure{"Private memory (PSS) after 20,000 calls and 20 crashes", memory[19].String()},
		figure{"After 100,000 calls and 100 crashes", memory[rounds-1].String()})
	return nil
}

// time adds to j the times of repeated bursts of calls.
func (c *client) time(j *job, repeat, atOnce int) error {
	for range repeat {
		start := time.Now()
		if err := c.echo(atOnce); err != nil {
			return fmt.Errorf("%s: %w", j.label, err)
		}
		j.times = append(j.times, time.Since(start))
	}
	return nil
}

// privateMemory is a process's proportional set size, in which shared pages count in part.
func privateMemory(pid int) (megabytes, error) {
	rollup, err := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(rollup), "Pss:")
	kib, _, _ := strings.Cut(rest, "kB")
	return fromKiB(kib)
}
