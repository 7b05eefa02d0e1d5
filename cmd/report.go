package cmd

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/lint"
	"clinectl/internal/watch"
)

// reporter holds the flags that lint and doctor share, and prints findings in the format that they choose.
type reporter struct {
	*app
	format string
	strict bool
	hosts  func() (host.Set, error)
}

func reportFormats() []string { return []string{"text", "json", "sarif", "github"} }

// reportFlags gives a command --format, --strict and --host.
func (a *app) reportFlags(c *cobra.Command) *reporter {
	r := &reporter{app: a, hosts: hostFlag(c, "count only this `HOST`: cli, extension or legacy (repeatable)")}
	c.Flags().StringVar(&r.format, "format", "text", "print the findings as `FORMAT`: text, json, sarif or github")
	c.Flags().BoolVar(&r.strict, "strict", false, "exit 1 on a warning too")
	completeFlag(c, "format", reportFormats)
	c.PreRunE = func(c *cobra.Command, _ []string) error {
		r.format = strings.ToLower(r.format)
		switch {
		case !slices.Contains(reportFormats(), r.format):
			return diag.Usage("unknown format %q: the formats are %s", r.format, strings.Join(reportFormats(), ", "))
		case a.json && c.Flags().Changed("format") && r.format != "json":
			return diag.Usage("--json and --format %s each choose the format: give one", r.format)
		case a.json || r.format == "json":
			a.json = true
			r.format = "json"
		}
		_, err := r.hosts()
		return err
	}
	return r
}

// config reads the project's clinectl.yaml. --host replaces the hosts that it names.
func (r *reporter) config() (lint.Config, error) {
	config, err := lint.LoadConfig(r.env, allRules())
	if hosts, _ := r.hosts(); hosts != nil { // checked with the flags
		config.Hosts = hosts
	}
	return config, err
}

// print prints object for JSON, calls text for text, and otherwise prints the findings for a machine.
// It returns errReported if the findings mean exit code 1, and errOverLimit if they mean 3.
func (r *reporter) print(object any, findings []diag.Finding, text func(out diag.Printer)) error {
	// A large project has thousands of lines to print.
	buffer := bufio.NewWriterSize(r.Out.W, 64<<10)
	out := r.Out
	out.W = buffer
	var err error
	switch r.format {
	case "json":
		err = out.JSON(object)
	case "sarif":
		err = out.SARIF(r.fromRoot(findings), allRules(), buildVersion())
	case "github":
		out.GitHub(r.fromRoot(findings))
	default:
		text(out)
	}
	if err := errors.Join(err, buffer.Flush()); err != nil {
		return err
	}
	switch {
	case diag.ExceedsLimit(findings):
		return errOverLimit
	case diag.Fails(findings, r.strict):
		return errReported
	}
	return nil
}

// fromRoot gives paths as a code host expects them: from the repository's root.
func (r *reporter) fromRoot(findings []diag.Finding) []diag.Finding {
	root, _ := r.env.ProjectRoot()
	findings = slices.Clone(findings)
	for i, finding := range findings {
		if finding.Path == "" {
			continue
		}
		findings[i].Path = r.env.Abs(finding.Path)
		if relative, err := filepath.Rel(root, findings[i].Path); err == nil && filepath.IsLocal(relative) {
			findings[i].Path = relative
		}
	}
	return findings
}

// watch runs job now and after each change, until the person interrupts. A round that fails is printed, and the next may do better.
func (a *app) watch(ctx context.Context, targets func() watch.Targets, job func() error) error {
	return watch.Run(ctx, targets, func() error {
		if a.Out.Color && !a.json {
			const clearScreen = "\x1b[H\x1b[2J"
			fmt.Fprint(a.Out.W, clearScreen)
		}
		err := job()
		if usage, ok := errors.AsType[*diag.Error](err); ok && usage.Exit == diag.ExitUsage || ctx.Err() != nil {
			return err
		}
		a.exit(err)
		a.Err.Line("%s", diag.Dim.Of(time.Now().Format(time.TimeOnly)+" Watching for changes. Ctrl-C stops."))
		return nil
	})
}

// mark returns the sign that starts a report's last line.
func (r *reporter) mark(findings []diag.Finding) diag.Styled {
	switch {
	case diag.Fails(findings, r.strict):
		return diag.Red.Of("✗")
	case diag.Fails(findings, true):
		return diag.Yellow.Of("!")
	}
	return diag.Green.Of("✓")
}

// describeLoads gives "cli loads 3, legacy loads 2".
func describeLoads(files []diag.File, hosts host.Set) string {
	counts := make([]string, len(hosts))
	for i, h := range hosts {
		loaded := 0
		for _, file := range files {
			if file.Loads[string(h)] == diag.Yes {
				loaded++
			}
		}
		counts[i] = fmt.Sprintf("%s loads %d", h, loaded)
	}
	return strings.Join(counts, ", ")
}
