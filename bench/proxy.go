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
	var early megabytes
	for round := 1; round <= rounds; round++ {
		err := errors.Join(
			direct.time(floor, calls, 1), proxied.time(ours, calls, 1),
			direct.time(floorBurst, 1, atOnce), proxied.time(ourBurst, 1, atOnce))
		if err == nil {
			ours.peak, err = peakResident(proxied.server.Process.Pid)
		}
		if err != nil {
			return err
		}
		if round == rounds/5 {
			early = ours.peak
		}
	}
	printJobs(floor, ours, floorBurst, ourBurst)
	printFigures(
		underTime("Added to the median call", ours.median()-floor.median(), 200*time.Microsecond),
		underMemory("Peak memory", ours.peak, 25),
		atMost("Peak memory at 100,000 calls against 20,000", float64(ours.peak/early), 1.1))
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

func peakResident(pid int) (megabytes, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	kib, _, _ := strings.Cut(rest, "kB")
	return fromKiB(kib)
}
