package cmd

import (
	"context"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/doctor"
	"clinectl/internal/servers"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/migrate"
	"clinectl/internal/store"
	"clinectl/internal/watch"
)

// doctorRun is one use of doctor.
type doctorRun struct {
	*reporter
	fix, verify, noVerify, watching, forget bool
}

type doctorJSON struct {
	Version string `json:"version"`
	System  string `json:"system"`
	doctor.Report
	Repairs []string `json:"repairs,omitzero"` // under --fix
	store.Outcome
}

func doctorCommands(a *app) []*cobra.Command {
	c := &cobra.Command{
		Use:   "doctor",
		Short: "Say why Cline does not load a server or a skill, and repair it",
		Long: `Examine this machine and this project for all that Cline will trip over:
settings that it refuses or never reads, missing programs, exposed credentials,
and skills that it drops, cuts or shadows.

It changes nothing without --fix, which starts the servers that it repairs, to
check them. --verify starts all of them.
The output of --json is safe to paste into a bug report.`,
		Example: `  clinectl doctor
  clinectl doctor --fix
  clinectl doctor --verify
  clinectl doctor --json`,
		Args: wantArgs(0),
	}
	run := &doctorRun{reporter: a.reportFlags(c)}
	c.Flags().BoolVar(&run.fix, "fix", false, "show each repair and ask; undo takes them all back")
	c.Flags().BoolVar(&run.verify, "verify", false, "also start or dial each server")
	c.Flags().BoolVar(&run.watching, "watch", false, "examine again whenever a file changes")
	c.Flags().BoolVar(&run.forget, "forget-lost", false, "accept that the servers which vanished outside clinectl were meant to go")
	c.Flags().BoolVar(&run.noVerify, "no-verify", false, "with --fix, do not start the servers that a repair changes")
	c.MarkFlagsMutuallyExclusive("verify", "no-verify")
	c.MarkFlagsMutuallyExclusive("forget-lost", "fix")
	c.MarkFlagsMutuallyExclusive("forget-lost", "watch")
	c.RunE = func(c *cobra.Command, _ []string) error {
		switch {
		case a.dryRun && !run.fix:
			return diag.Usage("--dry-run previews --fix, which is not given").WithHint("run: clinectl doctor --fix --dry-run")
		case run.watching && run.fix:
			return diag.Usage("--watch would make repairs that nobody has seen").
				WithHint("run clinectl doctor --fix first, then clinectl doctor --watch")
		case run.watching:
			return a.watch(c.Context(), run.targets, func() error { return run.once(c.Context()) })
		}
		return run.once(c.Context())
	}
	return []*cobra.Command{a.usesSettings(a.writes(c))}
}

func (a *app) newDoctor() doctor.Doctor {
	return doctor.Doctor{Env: a.env, Store: a.store(), Secrets: a.secrets(), SecretUsers: a.manager().SecretUsers}
}

func (r *doctorRun) doctor() (d doctor.Doctor, err error) {
	d = r.newDoctor()
	d.Verify = r.verify
	d.Config, d.ConfigErr = r.config()
	if r.file != "" || r.target != "" {
		d.Only, err = live.Select(r.env, r.file, r.target)
	}
	if err == nil && r.file != "" && d.Only[0].Target == "" && !d.Only[0].Exists {
		err = servers.MissingSettings(d.Only[0].Path)
	}
	if err == nil && r.verify {
		err = r.manager().MayStart()
	}
	return d, err
}

func (r *doctorRun) targets() watch.Targets {
	d, _ := r.doctor() // each round reports this error itself
	files, trees := d.Watched()
	return watch.Targets{Files: files, Trees: trees, Skip: d.Config.Ignores}
}

func (r *doctorRun) once(ctx context.Context) error {
	d, err := r.doctor()
	if err != nil {
		return err
	}
	if r.forget {
		names, err := d.ForgetLost(ctx)
		if err != nil {
			return err
		}
		r.Err.Line("Forgot %s.", strings.TrimSuffix(diag.Count(len(names), "lost server")+": "+strings.Join(names, ", "), ": "))
	}
	result := doctorJSON{Version: buildVersion(), System: runtime.GOOS + "/" + runtime.GOARCH}
	if result.Report, err = r.examine(ctx, d); err == nil && r.fix {
		err = r.makeFixes(ctx, d, &result)
	}
	if err != nil {
		return err
	}
	if d.Only == nil && !r.dryRun { // the report has said so, and once is enough
		migrate.ForgetSharedSecrets(r.env)
	}
	return r.print(result, result.Findings, func(out diag.Printer) { r.printText(out, result) })
}

func (r *doctorRun) examine(ctx context.Context, d doctor.Doctor) (doctor.Report, error) {
	if r.verify {
		defer r.Progress("Starting the servers")()
	}
	return d.Examine(ctx)
}

// makeFixes makes the accepted fixes as one command, and reports what is left.
func (r *doctorRun) makeFixes(ctx context.Context, d doctor.Doctor, result *doctorJSON) error {
	out := r.Err
	if r.dryRun && r.format == "text" {
		out = r.Out // the diff is then the result
	}
	show := func(fix doctor.Fix) {
		out.Line("%s", diag.Bold.Of(fix.Summary))
		out.Diff(fix.Diff)
		out.Prose("", diag.Yellow.Of(fix.Note))
		out.Line("")
	}
	opts := doctor.FixOptions{Found: result.Report, NoVerify: r.noVerify, Show: show}
	fixed, err := d.MakeFixes(ctx, r.manager(), opts)
	if err != nil {
		return err
	}
	result.Repairs = fixed.Summaries
	result.Outcome = fixed.Outcome
	r.Err.Findings(fixed.Findings) // what starting the fixed servers showed
	if len(result.Repairs) > 0 && !result.DryRun {
		result.Report, err = r.examine(ctx, d)
	}
	return err
}
