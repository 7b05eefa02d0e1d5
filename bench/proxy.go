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

	const rounds, calls, atOnce = 100, 1000, 64
	floor, ours := &job{label: "One call, direct"}, &job{label: "One call, through `clinectl mcp proxy`"}
	floorBurst, ourBurst := &job{label: "64 calls at once, direct"}, &job{label: "64 calls at once, through the proxy"}
	var early, late megabytes
	for round := 1; round <= rounds; round++ {
		err := errors.Join(
			direct.time(floor, calls, 1), proxied.time(ours, calls, 1),
			direct.time(floorBurst, 1, atOnce), proxied.time(ourBurst, 1, atOnce))
		if err == nil {
			late, err = privateMemory(proxied.server.Process.Pid)
		}
		if err != nil {
			return err
		}
		if round == rounds/5 {
			early = late
		}
	}
	printJobs(floor, ours, floorBurst, ourBurst)
	printFigures(
		figure{"Added to the median call", short(ours.median() - floor.median())},
		figure{"Private memory (PSS) after 20,000 calls", early.String()},
		figure{"After 100,000", late.String()})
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
