//go:build tools && linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// job is one row of a table.
type job struct {
	label   string
	args    []string
	prints  string       // what the output must hold, so that a run that does nothing cannot pass for a fast one
	prepare func() error // before each run, untimed
	check   func() error // after the first run
	run     func() error // in place of args, for a floor that is no command

	times []time.Duration
	peak  megabytes
}

type megabytes float64

func fromKiB(text string) (megabytes, error) {
	kib, err := strconv.Atoi(strings.TrimSpace(text))
	return megabytes(kib) * 1024 / 1e6, err
}

func (m megabytes) String() string { return fmt.Sprintf("%.1f MB", float64(m)) }

func (l *lab) version() *job {
	return &job{label: "`clinectl --version`", args: []string{l.clinectl, "--version"}, prints: "clinectl"}
}

// compare runs the jobs in turn, so that a busy moment hits them alike, and prints their table.
// Slow ones take part in fewer of the rounds.
func (l *lab) compare(rounds int, jobs ...*job) error {
	const budget = 3 * time.Second // for each job
	const minRuns = 5
	strides := make([]int, len(jobs))
	for i, j := range jobs {
		took, err := l.warmUp(j)
		if err != nil {
			return fmt.Errorf("%s: %w", j.label, err)
		}
		strides[i] = max(1, rounds/max(minRuns, int(budget/took)))
	}
	for round := range rounds {
		for i, j := range jobs {
			if round%strides[i] != 0 {
				continue
			}
			took, err := l.time(j)
			if err != nil {
				return fmt.Errorf("%s: %w", j.label, err)
			}
			j.times = append(j.times, took)
		}
	}
	printJobs(jobs...)
	return nil
}

// warmUp runs a job to check its work and take its peak memory, then again to see roughly how long
// it takes.
func (l *lab) warmUp(j *job) (time.Duration, error) {
	if j.run != nil {
		return l.time(j)
	}
	if err := optional(j.prepare); err != nil {
		return 0, err
	}
	// A child of this process would inherit its peak, so GNU time goes between.
	report := filepath.Join(l.home, "peak")
	out, err := l.output(append([]string{"time", "--format=%M", "--output=" + report}, j.args...)...)
	if err != nil {
		return 0, err
	}
	if !strings.Contains(out, j.prints) {
		return 0, fmt.Errorf("the output lacks %q:\n%.2000s", j.prints, out)
	}
	if err := optional(j.check); err != nil {
		return 0, err
	}
	peak, err := os.ReadFile(report)
	if err != nil {
		return 0, err
	}
	if j.peak, err = fromKiB(string(peak)); err != nil {
		return 0, err
	}
	return l.time(j)
}

func (l *lab) time(j *job) (time.Duration, error) {
	if err := optional(j.prepare); err != nil {
		return 0, err
	}
	run := j.run
	if run == nil {
		run = l.command(j.args...).Run
	}
	start := time.Now()
	err := run()
	return time.Since(start), err
}

func optional(step func() error) error {
	if step == nil {
		return nil
	}
	return step()
}

func (j *job) percentile(p int) time.Duration {
	slices.Sort(j.times)
	return j.times[len(j.times)*p/100]
}

func (j *job) median() time.Duration { return j.percentile(50) }

// ratio is how many times longer j takes than other.
func (j *job) ratio(other *job) float64 { return float64(j.median()) / float64(other.median()) }
